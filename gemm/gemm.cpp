#include "gemm/gemm.hpp"

#include <cstdio>
#include <cstdlib>

#include "gemm/native_plan.hpp"
#include "gemm/native_product.hpp"
#include "gemm/pages.hpp"
#include "gemm/profiled.hpp"
#include "gemm/threads.hpp"
#include "gemm/vector/matvec.hpp"
#include "model/footprint.hpp"

namespace weft {
namespace {

template <class T>
[[gnu::noinline]] void multiply_on_stack(const Kernel<Accumulator<T>>& kernel, const Product<T>& product,
                                         const PlanRequest& request) {
  alignas(buffer_alignment) std::array<std::byte, frugal_bytes> storage;
  multiply_native(NativeNode(storage, 1),
                  frugal_plan(ProductLayout::of(product), KernelTraits(kernel), request.kc), kernel, product);
}

std::size_t find_host_level() {
  const auto kernels = supported_kernels<float>();
  const char* const name = std::getenv("WEFT_KERNEL");
  if (name == nullptr || *name == '\0') return 0;
  for (std::size_t level = 0; level < kernels.size(); ++level) {
    if (kernels[level]->name == name) return level;
  }
  std::fprintf(
      stderr, "weft: WEFT_KERNEL names no kernel that this CPU runs, so %s is used; 'weft info' lists them\n",
      kernels.front()->name.data());
  return 0;
}

}  // namespace

std::size_t host_level() {
  static const std::size_t level = find_host_level();
  return level;
}

template <class T>
void multiply_planned(const Kernel<Accumulator<T>>& kernel, const Product<T>& product,
                      const PlanRequest& request, std::optional<Index> threads) {
  if (!is_steered(request) && is_matvec(kernel, product)) return multiply_as_matvec(kernel, product, threads);
  if (!is_steered(request) && !kernel.only_own_panels && multiply_if_small(kernel, product)) return;
  const KernelTraits traits(kernel);
  const Shape shape = product.shape();
  try {
    const ThreadLease lease(estimated_cycles(shape, traits), threads);
    const ProductLayout layout = ProductLayout::of(product);
    const NativePlan plan = choose_native_plan(layout, as_profiled(request, layout, traits, kernel.name),
                                               traits, lease.threads());
    const auto scratch =
        thread_scratch(native_scratch_bytes(plan, shape, lease.threads(), traits.element_bytes));
    multiply_native(NativeNode(scratch, lease.threads()), plan, kernel, product);
  } catch (const std::bad_alloc&) {
    multiply_on_stack(kernel, product, request);  // nothing allocates once C has been touched
  }
}

#define WEFT_INSTANTIATE(T)                                                                            \
  template void multiply_planned(const Kernel<Accumulator<T>>&, const Product<T>&, const PlanRequest&, \
                                 std::optional<Index>);
WEFT_FOR_EACH_STORED(WEFT_INSTANTIATE)

}  // namespace weft
