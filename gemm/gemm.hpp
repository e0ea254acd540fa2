// The library's front door: a product on the host, with every choice made for the caller.
#pragma once

#include <atomic>
#include <optional>

#include "gemm/small_product.hpp"
#include "gemm/traits.hpp"

namespace weft {

/// The fastest kernel, or the one that the WEFT_KERNEL environment variable names.
template <class T>
const Kernel<T>& host_kernel();

template <class T>
const KernelTraits& host_traits() {
  static const KernelTraits traits(host_kernel<T>());
  return traits;
}

template <class T>
inline constinit std::atomic<const Kernel<T>*> known_host_kernel = nullptr;

/// Null until `host_kernel` has been called. It spares a small product the call.
template <class T>
const Kernel<T>* host_kernel_if_known() {
  return known_host_kernel<T>.load(std::memory_order_relaxed);
}

/// Plans the product and runs it, on at most `threads`. If memory runs out, it makes do with the stack.
template <class T>
void multiply_planned(const Product<T>& product, const PlanRequest& request = {},
                      std::optional<Index> threads = {});

}  // namespace weft
