// The kernel of the dense matrix-vector products, for one instruction set and element type.
#pragma once

#include <array>

#include "gemm/dispatch.hpp"
#include "model/dtype.hpp"
#include "model/sweep_work.hpp"

namespace weft {

/// As `SweepWork` describes. All is contiguous but `by_col`.
template <class T>
struct SweepArgs {
  const T* a;
  Index rows;
  Index cols;
  Index stride;
  const T* by_col;
  Index by_col_stride;
  const T* by_row;
  T* row_sums;
  T* col_sums;
  Stairs stairs;     ///< only for the form `both`, in which the diagonal counts once
  bool conjugate_x;  ///< `by_col` and `by_row`
  bool hermitian;    ///< the columns' sums take a's conjugate, and the diagonal is real
  bool prefetch;
};

template <class T>
struct SweepKernel {
  std::array<void (*)(const SweepArgs<T>&), 3> by_form;

  /// y ← alpha·sums + beta·y, both contiguous.
  void (*finish)(T alpha, const T* sums, bool conjugate, T beta, T* y, Index count);
};

}  // namespace weft
