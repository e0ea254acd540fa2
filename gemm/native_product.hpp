// A product on one native node: cut into parts as its plan says, and each part given to the five loops.
#pragma once

#include "gemm/kernel.hpp"
#include "gemm/native_node.hpp"
#include "model/plan.hpp"

namespace weft {

/// The scratch that `multiply_native` needs. `shape` is the product's own, not transposed.
Index native_scratch_bytes(const NativePlan& plan, const Shape& shape, Index threads, Index element_bytes);

template <class T>
void multiply_native(NativeNode node, const NativePlan& plan, const Kernel<Accumulator<T>>& kernel,
                     const Product<T>& product);

}  // namespace weft
