// What the command needs to know of each element type, which the standard library knows of only some.
#pragma once

#include <cmath>
#include <limits>

#include "cli/random.hpp"
#include "model/dtype.hpp"

namespace weft::cli {

/// Holds any T exactly.
template <class T>
using Wide =
    std::conditional_t<is_complex<T>, c64, std::conditional_t<std::is_same_v<T, f128>, f128, double>>;

/// As doubles, so binary128's range counts as a double's.
struct Limits {
  double epsilon;
  double least;  ///< of the subnormal numbers
  double most;
};

template <class T>
constexpr Limits limits_of() {
  using Standard = std::numeric_limits<std::conditional_t<is_blas_type<T>, Real<T>, double>>;
  if (std::is_same_v<T, f16>) return {0x1p-10, 0x1p-24, 65504};
  if (std::is_same_v<T, bf16>) return {0x1p-7, 0x1p-133, 0x1.fep127};
  return {std::is_same_v<T, f128> ? 0x1p-112 : Standard::epsilon(), Standard::denorm_min(), Standard::max()};
}

template <class T>
bool is_finite(T value) {
  if constexpr (is_complex<T>) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
  } else {
    return __builtin_isfinite(static_cast<Wide<T>>(value));
  }
}

/// Uniform in [−1, 1), to all of R's digits.
template <class R>
R random_real(std::uint64_t key, std::uint64_t counter) {
  if constexpr (std::is_same_v<R, f128>) {
    return f128{random_unit<double>(key, counter)} +
           static_cast<f128>(random_bits(~key, counter) >> 4) * 0x1p-113;
  } else {
    return R(random_unit<Accumulator<R>>(key, counter));
  }
}

}  // namespace weft::cli
