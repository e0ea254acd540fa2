// The element types, as C++ types and as run-time values.
#pragma once

#include <array>
#include <complex>
#include <string_view>
#include <type_traits>

#include "api/weft/types.hpp"
#include "model/index.hpp"

namespace weft {

using c32 = std::complex<float>;
using c64 = std::complex<double>;

// These expand `X(T)` for explicit instantiation: for BLAS's types, for all that a kernel computes in, and
// for all that a matrix may hold.
#define WEFT_FOR_EACH_ELEMENT(X) X(float) X(double) X(c32) X(c64)
#define WEFT_FOR_EACH_COMPUTED(X) WEFT_FOR_EACH_ELEMENT(X) X(f128)
#define WEFT_FOR_EACH_STORED(X) WEFT_FOR_EACH_COMPUTED(X) X(f16) X(bf16)

template <class T>
using Real =
    std::conditional_t<std::is_same_v<T, c32>, float, std::conditional_t<std::is_same_v<T, c64>, double, T>>;

template <class T>
inline constexpr bool is_blas_type = std::is_same_v<Real<T>, float> || std::is_same_v<Real<T>, double>;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

/// How many real numbers make one element.
template <class T>
inline constexpr int parts_of = is_complex<T> ? 2 : 1;

template <class T>
inline constexpr Index bytes_of = sizeof(T);

/// `value` as a T: rounded, and without its imaginary part if T is real.
template <class T>
T narrowed(c64 value) {
  if constexpr (is_complex<T>) {
    return static_cast<T>(value);
  } else {
    return static_cast<T>(value.real());
  }
}

template <class T>
T conjugated_if(bool conjugate, T value) {
  if constexpr (is_complex<T>) return conjugate ? std::conj(value) : value;
  return value;
}

struct Dtype {
  std::string_view name;
  Index real_bytes = 0;
  Index parts = 1;

  constexpr Index bytes() const { return real_bytes * parts; }
  constexpr double flops(const Shape& shape) const {
    return static_cast<double>(2 * parts * parts) * shape.multiply_adds();
  }
  constexpr bool operator==(const Dtype&) const = default;
};

inline constexpr std::array<Dtype, 7> all_dtypes{{{"f32", 4, 1},
                                                  {"f64", 8, 1},
                                                  {"c32", 4, 2},
                                                  {"c64", 8, 2},
                                                  {"f16", 2, 1},
                                                  {"bf16", 2, 1},
                                                  {"f128", 16, 1}}};

/// BLAS's s, d, c and z.
inline constexpr std::array<Dtype, 4> dtypes{all_dtypes[0], all_dtypes[1], all_dtypes[2], all_dtypes[3]};

constexpr Dtype dtype_with(Index real_bytes, Index parts) {
  return *std::find_if(all_dtypes.begin(), all_dtypes.end(), [=](const Dtype& dtype) {
    return dtype.real_bytes == real_bytes && dtype.parts == parts;
  });
}

template <class T>
inline constexpr Dtype dtype_of = std::is_same_v<T, bf16> ? all_dtypes[5]
                                                          : dtype_with(bytes_of<Real<T>>, parts_of<T>);

/// Calls `visitor` with a zero of the C++ type that `dtype` names, which is one of BLAS's.
template <class Visitor>
decltype(auto) visit(const Dtype& dtype, Visitor&& visitor) {
  if (dtype == dtype_of<float>) return visitor(float{});
  if (dtype == dtype_of<double>) return visitor(double{});
  if (dtype == dtype_of<c32>) return visitor(c32{});
  return visitor(c64{});
}

/// The same, for any type.
template <class Visitor>
decltype(auto) visit_any(const Dtype& dtype, Visitor&& visitor) {
  if (dtype == dtype_of<f16>) return visitor(f16{});
  if (dtype == dtype_of<bf16>) return visitor(bf16{});
  if (dtype == dtype_of<f128>) return visitor(f128{});
  return visit(dtype, visitor);
}

}  // namespace weft
