// The kernel of the sparse product, for one instruction set and element type.
#pragma once

#include "gemm/dispatch.hpp"
#include "model/segment.hpp"

namespace weft {

template <class T>
struct SparseKernel {
  /// Writes a sum for each of the segment's rows, and may write up to 16 more. `data` is a copy of its bytes,
  /// and `x` starts at its first column.
  void (*multiply)(const Segment& segment, const std::byte* data, const T* x, T* sums);
};

}  // namespace weft
