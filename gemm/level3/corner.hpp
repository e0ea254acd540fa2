// The kernels for the small triangles on a triangular matrix's diagonal. All else in trmm and trsm is GEMM.
#pragma once

#include <array>

#include "model/dtype.hpp"

namespace weft {

/// What the corners of one triangle have in common. It is an upper one; negative strides make it so.
template <class T>
struct CornerArgs {
  Index t_row_stride;
  Index t_col_stride;
  Index x_stride;  ///< from one column of x to the next
  T alpha;
  bool conjugate_t;
  bool unit;
};

/// Works on `rows` adjacent rows of x. No entry of x is multiplied by one of the triangle's zeros.
template <class T>
using CornerFunction = void (*)(const CornerArgs<T>& args, const T* t, T* x, Index rows);

template <class T>
inline constexpr Index max_corner_side = is_complex<T> ? 4 : 8;

/// By the triangle's side.
template <class T>
struct CornerKernel {
  std::array<CornerFunction<T>, max_corner_side<T> + 1> multiply;  ///< x ← alpha·x·t
  std::array<CornerFunction<T>, max_corner_side<T> + 1> solve;     ///< x ← alpha·x·t⁻¹
};

}  // namespace weft
