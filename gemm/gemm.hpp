// The library's front door: a product on the host, with every choice made for the caller.
#pragma once

#include <optional>

#include "gemm/small_product.hpp"
#include "gemm/traits.hpp"

namespace weft {

template <class T>
const Kernel<T>& host_kernel() {
  return for_host<Kernel<T>>();
}

template <class T>
const KernelTraits& host_traits() {
  static const KernelTraits traits(host_kernel<T>());
  return traits;
}

/// Null until `host_kernel` has been called. It spares a small product the call.
template <class T>
const Kernel<T>* host_kernel_if_known() {
  return known_for_host<Kernel<T>>.load(std::memory_order_relaxed);
}

/// Plans the product and runs it, on at most `threads`. If memory runs out, it makes do with the stack.
template <class T>
void multiply_planned(const Kernel<Accumulator<T>>& kernel, const Product<T>& product,
                      const PlanRequest& request, std::optional<Index> threads);

inline constexpr PlanRequest no_request;

/// It spares a small product the comparison.
inline bool is_steered(const PlanRequest& request) {
  return &request != &no_request && request != no_request;
}

template <class T>
void multiply_on_host(const Product<T>& product, std::optional<Index> threads = {}) {
  multiply_planned(host_kernel<Accumulator<T>>(), product, no_request, threads);
}

}  // namespace weft
