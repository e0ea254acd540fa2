// A group of small GEMMs, a few at a time.
#pragma once

#include "gemm/batch/batch.hpp"

namespace weft {

/// For products that are `is_small`. Each gets the bits that it would get alone.
template <class T>
void multiply_small_ones(const Kernel<T>& kernel, const Batch<T>& batch, Range problems);

}  // namespace weft
