// Kernels whose vectors run across the problems of a batch, one in each lane.
//
// Their views are of interleaved matrices: an entry is `lanes` adjacent elements, and strides count elements.
// With one lane, that is an ordinary matrix.
#pragma once

#include "gemm/band.hpp"
#include "gemm/kernel.hpp"

namespace weft {

/// Each sets `failed[lane]` to its first step that failed, counting from 1, or to 0.
template <class T>
struct Factorisers {
  /// Of the lower triangle, as L·Lᴴ.
  void (*cholesky)(const View<T>& a, int* failed);

  /// With partial pivoting. Step j exchanges row j with row `pivots[lane][j] − 1`.
  void (*lu)(const View<T>& a, int* const* pivots, int* failed);
};

inline constexpr Index max_lanes = 16;

template <class T>
struct LaneKernel {
  Index lanes;
  Tiles<T> tiles;  ///< they find C's rows `interleave_width` apart

  /// Move entries between one matrix for each lane, whose rows are adjacent, and an interleaved one.
  void (*gather)(const T* const* from, Index col_stride, const Band<T>& to);
  void (*scatter)(const Band<T>& from, T* const* to, Index col_stride);

  /// x ← t⁻¹·x.
  void (*solve)(const View<const T>& t, Triangle triangle, Diagonal diagonal, const View<T>& x);

  Factorisers<T> across;
  Factorisers<T> alone;  ///< with one lane
};

}  // namespace weft
