// The library's front door: a product on the host, with every choice made for the caller.
#pragma once

#include <atomic>
#include <optional>

#include "gemm/small_product.hpp"

namespace weft {

/// The fastest kernel, or the one that the WEFT_KERNEL environment variable names.
template <class T>
const Kernel<T>& find_host_kernel() noexcept;

template <class T>
[[gnu::always_inline]] inline const Kernel<T>& host_kernel() noexcept {
  static constinit std::atomic<const Kernel<T>*> found = nullptr;
  const Kernel<T>* kernel = found.load(std::memory_order_relaxed);
  if (kernel == nullptr) [[unlikely]] {
    found.store(kernel = &find_host_kernel<T>(), std::memory_order_relaxed);
  }
  return *kernel;
}

/// Plans the product and runs it, on at most `threads`. If memory runs out, it makes do with the stack.
template <class T>
void multiply_planned(const Product<T>& product, const PlanRequest& request = {}, std::optional<Index> threads = {});

}  // namespace weft
