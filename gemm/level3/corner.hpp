// The kernels for the small triangles on a triangular matrix's diagonal. All else in trmm and trsm is GEMM.
#pragma once

#include <array>

#include "gemm/view.hpp"

namespace weft {

/// An upper triangle t. Negative strides make one of a lower triangle.
template <class T>
struct CornerArgs {
  View<const T> t;
  Index x_stride;  ///< from one column of x to the next
  T alpha;
  bool unit;
};

/// Works on `rows` adjacent rows of x. No entry of x is multiplied by one of the triangle's zeros.
template <class T>
using CornerFunction = void (*)(const CornerArgs<T>& args, T* x, Index rows);

template <class T>
inline constexpr Index max_corner_side = is_complex<T> ? 4 : 8;

/// By the triangle's side.
template <class T>
struct CornerKernel {
  std::array<CornerFunction<T>, max_corner_side<T> + 1> multiply;  ///< x ← alpha·x·t
  std::array<CornerFunction<T>, max_corner_side<T> + 1> solve;     ///< x ← alpha·x·t⁻¹
};

}  // namespace weft
