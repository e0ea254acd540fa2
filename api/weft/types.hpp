// The element types that C++ lacks, and the words that name an operation. It needs C++17.
#pragma once

#include <cfloat>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace weft {

/// Where a symmetric or triangular A stands in its product with B.
enum class Side { left, right };

/// The half of a square matrix that is used, with its diagonal.
enum class Triangle { lower, upper };

/// A unit diagonal is taken as ones, whatever is stored there.
enum class Diagonal { stored, unit };

/// Which system a solve with A's factors is for: that of A, of its transpose or of its conjugate transpose.
enum class System { plain, transposed, adjoint };

/// By their BLAS and LAPACK names.
enum class Routine {
  gemm,
  gemmt,
  symm,
  hemm,
  syrk,
  herk,
  syr2k,
  her2k,
  trmm,
  trsm,
  potrf,
  potrs,
  getrf,
  getrs
};

/// What a batch says about its errors: a code for each problem, for each group, for the whole batch, or none.
enum class Report { each_problem, each_group, any, none };

/// IEEE binary128.
#if LDBL_MANT_DIG == 113
using f128 = long double;
#else
using f128 = __float128;
#endif

namespace detail {

inline std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float float_of(std::uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// To nearest, and ties to even.
constexpr std::uint32_t shift_rounding(std::uint32_t value, std::uint32_t shift) {
  return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

}  // namespace detail

/// IEEE binary16. A float is rounded to the nearest.
struct f16 {
  f16() = default;
  explicit f16(float value) {
    const std::uint32_t size = detail::bits_of(value) & 0x7fffffff;
    const std::uint32_t exponent = size >> 23;
    const std::uint32_t rounded = size > 0x7f800000 ? 0x7e00 | (size >> 13 & 0x3ff)
                                  : exponent >= 143 ? 0x7c00
                                  : exponent >= 113 ? detail::shift_rounding(size - (112U << 23), 13)
                                  : exponent >= 102
                                      ? detail::shift_rounding((size & 0x7fffff) | 0x800000, 126 - exponent)
                                      : 0;
    bits = static_cast<std::uint16_t>((detail::bits_of(value) >> 16 & 0x8000) | rounded);
  }

  operator float() const {
    const std::uint32_t size = bits & 0x7fffU;
    const std::uint32_t widened = size < 0x400 ? detail::bits_of(static_cast<float>(size) * 0x1p-24F)
                                               : (size << 13) + ((size >= 0x7c00 ? 224U : 112U) << 23);
    return detail::float_of((bits & 0x8000U) << 16 | widened);
  }

  std::uint16_t bits;
};

/// bfloat16: the upper half of a float. A float is rounded to the nearest.
struct bf16 {
  bf16() = default;
  explicit bf16(float value) {
    const std::uint32_t all = detail::bits_of(value);
    const bool is_nan = (all & 0x7fffffff) > 0x7f800000;
    bits = static_cast<std::uint16_t>(is_nan ? all >> 16 | 0x40 : detail::shift_rounding(all, 16));
  }

  operator float() const { return detail::float_of(std::uint32_t{bits} << 16); }

  std::uint16_t bits;
};

template <class T>
inline constexpr bool is_half = std::is_same_v<T, f16> || std::is_same_v<T, bf16>;

/// The type of a product's sums, and of its alpha and beta.
template <class T>
using Accumulator = std::conditional_t<is_half<T>, float, T>;

/// How many problems' entries lie side by side in the interleaved layout.
template <class T>
inline constexpr std::int64_t interleave_width = 64 / sizeof(T);

}  // namespace weft
