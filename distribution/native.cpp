#include "distribution/native.hpp"

#include "distribution/planner.hpp"
#include "distribution/summa.hpp"
#include "distribution/thread_grid.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/native_product.hpp"
#include "gemm/small_product.hpp"
#include "model/error.hpp"

namespace weft {

template <class T>
NativeRun<T>::NativeRun(const Product<T>& product, const Kernel<T>& kernel, const NativeOptions& options)
    : product_(product),
      kernel_(kernel),
      options_(options),
      threads_per_node_(std::max<Index>(options.threads / nodes(), 1)) {
  const PlanRequest& request = options.request;
  const KernelTraits traits(kernel);
  const Shape shape = product.shape();
  if (!request.forks && !request.split) {
    const double cycles = estimated_cycles(shape, traits) / static_cast<double>(nodes());
    threads_per_node_ = std::min(threads_per_node_, useful_threads(cycles));
  }
  if (options.grid) {
    const Plan plan = plan_for_threads(*options.grid, threads_per_node_, traits, shape, request);
    plan_ = plan;
    bytes_per_node_ = footprint(plan, shape.k, threads_per_node_, bytes_of<T>).total();
  } else {
    if (request.panel || request.lookahead || request.tile_m || request.tile_n || request.collective) {
      throw InputError(
          "--plan panel, lookahead, tile_m, tile_n and collective steer eSUMMA; add --grid RxC, or leave "
          "them out");
    }
    small_ = request == PlanRequest{} && !kernel.only_own_panels && is_small(product);
    const NativePlan plan =
        small_ ? small_plan(kernel, product)
               : choose_native_plan(ProductLayout::of(product), request, traits, threads_per_node_);
    plan_ = plan;
    bytes_per_node_ = native_scratch_bytes(plan, shape, threads_per_node_, bytes_of<T>);
  }
  if (kernel.only_own_panels && TileShape{nest().block.mr, nest().block.nr} != traits.tile) {
    throw InputError("the {} kernel has one tile, mr={},nr={}; leave mr and nr out of --block", kernel.name,
                     traits.tile.mr, traits.tile.nr);
  }
}

template <class T>
const NestPlan& NativeRun<T>::nest() const {
  return std::visit([](const auto& plan) -> const NestPlan& { return plan.nest; }, plan_);
}

template <class T>
Index NativeRun<T>::summation_depth() const {
  const auto* native = std::get_if<NativePlan>(&plan_);
  return weft::summation_depth(product_.shape().k, nest().block.kc) +
         (native != nullptr ? native->split.k : 0);
}

template <class T>
void NativeRun<T>::operator()() const {
  if (small_) return multiply_small(kernel_, product_);
  if (const auto* native = std::get_if<NativePlan>(&plan_)) {
    return multiply_native(NativeNode(thread_scratch(bytes_per_node_), threads_per_node_, options_.progress),
                           *native, kernel_, product_);
  }
  const Plan& plan = std::get<Plan>(plan_);
  ThreadGrid::run(plan.grid, threads_per_node_, bytes_per_node_, options_.progress, [&](ThreadGrid& grid) {
    summa_c(grid, plan, kernel_, share_of(product_, plan.grid, grid.position()));
  });
}

#define WEFT_INSTANTIATE(T) template class NativeRun<T>;
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
