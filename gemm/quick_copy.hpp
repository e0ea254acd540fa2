// Copying a matrix with a kernel's vectors.
#pragma once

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

}  // namespace weft
