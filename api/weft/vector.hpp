// Dense matrix-vector products, for `float`, `double` and their `std::complex`.
//
// y ← alpha·a·x + beta·y. If beta is zero, y is not read; if alpha is zero, a and x are not. y must overlap
// neither. `threads` is the most to use, or 0 to leave that to weft. Wrong sizes throw std::invalid_argument,
// with y untouched.
#pragma once

#include <iterator>

#include "gemm.hpp"

namespace weft {

/// A view of a vector that the caller owns: entry i is `data[i * stride]`.
template <class T>
struct VectorRef {
  VectorRef(T* first, std::int64_t length, std::int64_t step = 1) : data(first), size(length), stride(step) {}

  /// All of a std::vector, std::array or std::span.
  template <class Container, class = std::enable_if_t<
                                 std::is_convertible_v<decltype(std::data(std::declval<Container>())), T*>>>
  VectorRef(Container&& all)
      : VectorRef(std::data(all), static_cast<std::int64_t>(std::size(all))) {
  }  // NOLINT(bugprone-forwarding-reference-overload)

  operator VectorRef<const T>() const { return {data, size, stride}; }

  T* data;
  std::int64_t size;
  std::int64_t stride;
};

/// `symv` and `hemv` read one triangle of the view as it is passed. `hemv` takes the diagonal as real.
#define WEFT_DECLARE_SYMMETRIC(name, T)                                                                \
  [[gnu::visibility("default")]] void name(Triangle triangle, T alpha, const MatrixRef<const T>& a,    \
                                           const VectorRef<const T>& x, T beta, const VectorRef<T>& y, \
                                           int threads = 0);
#define WEFT_DECLARE(T)                                                                                \
  [[gnu::visibility("default")]] void gemv(T alpha, const MatrixRef<const T>& a,                       \
                                           const VectorRef<const T>& x, T beta, const VectorRef<T>& y, \
                                           int threads = 0);                                           \
  WEFT_DECLARE_SYMMETRIC(symv, T)                                                                      \
  WEFT_DECLARE_SYMMETRIC(hemv, T)
WEFT_DECLARE(float)
WEFT_DECLARE(double)
WEFT_DECLARE(std::complex<float>)
WEFT_DECLARE(std::complex<double>)
#undef WEFT_DECLARE
#undef WEFT_DECLARE_SYMMETRIC

}  // namespace weft
