// The last step of every matrix-vector product.
#pragma once

#include "gemm/vector/sweep_kernel.hpp"
#include "gemm/view.hpp"

namespace weft {

/// y ← alpha·sums + beta·y, on columns. `sums` is contiguous.
template <class T>
void finish(const SweepKernel<T>& kernel, const T& alpha, const T* sums, bool conjugate, const T& beta,
            const View<T>& y) {
  if (y.row_stride == 1) return kernel.finish(alpha, sums, conjugate, beta, y.origin.get(), y.rows);
  constexpr Index piece = 128;
  alignas(64) std::array<std::byte, piece * sizeof(T)> room;
  T* const adjacent = reinterpret_cast<T*>(room.data());
  for (Index first = 0; first < y.rows; first += piece) {
    const Index count = std::min(piece, y.rows - first);
    for (Index i = 0; beta != T{0} && i < count; ++i) adjacent[i] = y(first + i, 0);
    kernel.finish(alpha, sums + first, conjugate, beta, adjacent, count);
    for (Index i = 0; i < count; ++i) y(first + i, 0) = adjacent[i];
  }
}

}  // namespace weft
