// Copying a matrix with a kernel's vectors.
#pragma once

#include "gemm/half.hpp"
#include "gemm/kernel.hpp"
#include "gemm/view.hpp"

namespace weft {

/// `copy`, but quick if `to` is contiguous one way or the other.
template <class T>
void copy_quickly(const Kernel<T>& kernel, const View<const std::type_identity_t<T>>& from,
                  const View<T>& to) {
  if (to.rows == 0 || to.cols == 0) return;
  if (to.row_stride != 1)
    return to.col_stride == 1 ? copy_quickly(kernel, from.transposed(), to.transposed()) : copy(from, to);
  kernel.pack({from.rows, from.cols, from.row_stride, from.col_stride, from.rows, to.col_stride, 0},
              from.origin.get(), to.origin.get());
}

/// Widens into a matrix whose rows are adjacent.
template <Half H>
void copy_quickly(const Kernel<float>& /*kernel*/, const View<H>& from, const View<float>& to) {
  for_host<HalfKernel<std::remove_const_t<H>>>().pack(
      {from.rows, from.cols, from.row_stride, from.col_stride, from.rows, to.col_stride, 0},
      from.origin.get(), to.origin.get());
}

/// Rounds a matrix whose rows are adjacent.
template <Half H>
void copy_quickly(const Kernel<float>& kernel, const View<const float>& from, const View<H>& to) {
  const auto round = for_host<HalfKernel<H>>().round;
  if (to.row_stride == 1) return round(from, to);
  if (to.col_stride != 1) return for_each_entry(to, [&](Index i, Index j) { to(i, j) = H(from(i, j)); });
  constexpr Index side = 32;
  alignas(64) std::array<float, side * side> turned;
  for (Index i = 0; i < to.rows; i += side) {
    for (Index j = 0; j < to.cols; j += side) {
      const Range rows = trip_at(i, side, to.rows);
      const Range cols = trip_at(j, side, to.cols);
      const View<float> square{{turned.data()}, cols.size, rows.size, 1, side};
      copy_quickly(kernel, from.block(rows, cols).transposed(), square);
      round(square, to.block(rows, cols).transposed());
    }
  }
}

}  // namespace weft
