// A group of GEMMs, planned once.
#include "gemm/batch/batch.hpp"
#include "gemm/batch/small_products.hpp"
#include "gemm/gemm.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/native_product.hpp"
#include "gemm/pages.hpp"
#include "gemm/profiled.hpp"
#include "gemm/vector/matvec.hpp"

namespace weft {
namespace {

/// Throws std::bad_alloc before it changes anything.
template <class T>
void multiply_with_one_plan(const Batch<T>& batch, Range problems, const Kernel<Accumulator<T>>& kernel,
                            const PlanRequest& request) {
  const KernelTraits traits(kernel);
  const ProductLayout layout = ProductLayout::of<T>(batch.operation);
  const NativePlan plan =
      choose_native_plan(layout, as_profiled(request, layout, traits, kernel.name), traits, 1);
  const NativeNode node(thread_scratch(native_scratch_bytes(plan, layout.shape, 1, traits.element_bytes)), 1);
  for (Index problem = problems.begin; problem < problems.end(); ++problem)
    multiply_native<T>(node, plan, kernel, batch[problem]);
}

template <class T>
[[gnu::noinline]] void multiply_larger_ones(const Batch<T>& batch, const Portion& portion,
                                            const Kernel<Accumulator<T>>& kernel,
                                            const PlanRequest& request) {
  if (portion.threads == 1 && (is_steered(request) || !is_matvec<T>(kernel, batch.operation))) {
    try {
      return multiply_with_one_plan(batch, portion.problems, kernel, request);
    } catch (const std::bad_alloc&) {
      // Each then makes do with the stack.
    }
  }
  for (Index problem = portion.problems.begin; problem < portion.problems.end(); ++problem)
    multiply_planned<T>(kernel, batch[problem], request, portion.threads);
}

}  // namespace

template <class T>
[[gnu::flatten]] void multiply_each(const Batch<T>& batch, const Portion& portion,
                                    const Kernel<Accumulator<T>>& kernel, const PlanRequest& request) {
  const Product<T>& product = batch.operation;
  const bool plain = is_small(product);
  if (!(plain || is_small(product.transposed())) || kernel.only_own_panels || is_steered(request))
    return multiply_larger_ones(batch, portion, kernel, request);
  if constexpr (is_blas_type<T>) {
    if (portion.problems.size > 1) {
      return multiply_small_ones<T>(
          kernel, plain ? batch : Batch<T>{{product.transposed()}, batch.count, batch.b, batch.a, batch.c},
          portion.problems);
    }
  }
  for (Index problem = portion.problems.begin; problem < portion.problems.end(); ++problem)
    multiply_if_small<T>(kernel, batch[problem]);
}

#define WEFT_INSTANTIATE(T)                                                                   \
  template void multiply_each(const Batch<T>&, const Portion&, const Kernel<Accumulator<T>>&, \
                              const PlanRequest&);
WEFT_FOR_EACH_STORED(WEFT_INSTANTIATE)

}  // namespace weft
