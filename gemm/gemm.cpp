#include "gemm/gemm.hpp"

#include <cstdio>
#include <cstdlib>

#include "gemm/native_plan.hpp"
#include "gemm/native_product.hpp"
#include "gemm/pages.hpp"
#include "gemm/profiled.hpp"
#include "gemm/threads.hpp"
#include "model/footprint.hpp"

namespace weft {
namespace {

/// Packs one vector's rows of A at a time, and leaves B where it is.
template <class T>
[[gnu::noinline]] void multiply_on_stack(const Kernel<T>& kernel, const Product<T>& product,
                                         const PlanRequest& request) {
  alignas(buffer_alignment) std::array<std::byte, 32 << 10> storage;
  const Index deepest = std::ssize(storage) / (kernel.lanes * bytes_of<T>);
  NativePlan plan;
  plan.nest.block = {kernel.lanes, kernel.broadcast.max_cols(kernel.lanes),
                     std::min(request.kc.value_or(deepest), deepest), kernel.lanes, max_extent};
  plan.nest.pack.b = false;
  multiply_native(NativeNode(storage, 1), plan, kernel, product);
}

template <class T>
const Kernel<T>& find_host_kernel() {
  const auto kernels = supported_kernels<T>();
  const char* const name = std::getenv("WEFT_KERNEL");
  if (name == nullptr || *name == '\0') return *kernels.front();
  for (const Kernel<T>* kernel : kernels) {
    if (kernel->name == name) return *kernel;
  }
  std::fprintf(
      stderr, "weft: WEFT_KERNEL names no kernel that this CPU runs, so %s is used; 'weft info' lists them\n",
      kernels.front()->name.data());
  return *kernels.front();
}

}  // namespace

template <class T>
const Kernel<T>& host_kernel() {
  if (host_kernel_if_known<T>() == nullptr) known_host_kernel<T> = &find_host_kernel<T>();
  return *host_kernel_if_known<T>();
}

template <class T>
void multiply_planned(const Product<T>& product, const PlanRequest& request, std::optional<Index> threads) {
  const Kernel<T>& kernel = host_kernel<T>();
  if (request == PlanRequest{} && multiply_if_small(kernel, product)) return;
  const KernelTraits& traits = host_traits<T>();
  const Shape shape = product.shape();
  try {
    const ThreadLease lease(estimated_cycles(shape, traits), threads);
    const ProductLayout layout = ProductLayout::of(product);
    const NativePlan plan = choose_native_plan(layout, as_profiled(request, layout, traits, kernel.name),
                                               traits, lease.threads());
    const auto scratch = thread_scratch(native_scratch_bytes(plan, shape, lease.threads(), bytes_of<T>));
    multiply_native(NativeNode(scratch, lease.threads()), plan, kernel, product);
  } catch (const std::bad_alloc&) {
    multiply_on_stack(kernel, product, request);  // nothing allocates once C has been touched
  }
}

#define WEFT_INSTANTIATE(T)                \
  template const Kernel<T>& host_kernel(); \
  template void multiply_planned(const Product<T>&, const PlanRequest&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
