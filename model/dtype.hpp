// The element types, as C++ types and as run-time values.
#pragma once

#include <array>
#include <complex>
#include <string_view>
#include <type_traits>

#include "model/index.hpp"

namespace weft {

using c32 = std::complex<float>;
using c64 = std::complex<double>;

/// Expands `X(T)` for each element type, for explicit instantiation.
#define WEFT_FOR_EACH_ELEMENT(X) X(float) X(double) X(c32) X(c64)

template <class T>
using Real = decltype(std::real(T{}));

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

inline constexpr std::array<Dtype, 4> dtypes{{{"f32", 4, 1}, {"f64", 8, 1}, {"c32", 4, 2}, {"c64", 8, 2}}};

/// The simulator can time these, but no kernel computes in them.
inline constexpr std::array<Dtype, 3> timed_dtypes{{{"f16", 2, 1}, {"bf16", 2, 1}, {"f128", 16, 1}}};

constexpr Dtype dtype_with(Index real_bytes, Index parts) {
  return *std::find_if(dtypes.begin(), dtypes.end(), [=](const Dtype& dtype) {
    return dtype.real_bytes == real_bytes && dtype.parts == parts;
  });
}

template <class T>
inline constexpr Dtype dtype_of = dtype_with(bytes_of<Real<T>>, parts_of<T>);

/// Calls `visitor` with a zero of the C++ type that `dtype` names. For a type that is only timed, any will
/// do.
template <class Visitor>
decltype(auto) visit(const Dtype& dtype, Visitor&& visitor) {
  if (dtype == dtype_of<float>) return visitor(float{});
  if (dtype == dtype_of<double>) return visitor(double{});
  if (dtype == dtype_of<c32>) return visitor(c32{});
  return visitor(c64{});
}

}  // namespace weft
