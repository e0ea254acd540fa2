#include "distribution/native.hpp"

#include "distribution/summa.hpp"
#include "distribution/thread_grid.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/native_product.hpp"
#include "gemm/profiled.hpp"
#include "gemm/small_product.hpp"
#include "gemm/vector/matvec.hpp"
#include "gemm/widened.hpp"
#include "model/error.hpp"

namespace weft {

void check_tile(const Blocking& block, const KernelTraits& kernel, std::string_view name) {
  if (!kernel.only_own_panels || TileShape{block.mr, block.nr} == kernel.tile) return;
  throw InputError("the {} kernel has one tile, mr={},nr={}; leave mr and nr out of --block", name,
                   kernel.tile.mr, kernel.tile.nr);
}

template <class T>
NativeRun<T>::NativeRun(const Product<T>& product, const Kernel<Accumulator<T>>& kernel,
                        const NativeOptions& options)
    : product_(product),
      kernel_(kernel),
      options_(options),
      threads_per_node_(std::max<Index>(options.threads / nodes(), 1)) {
  PlanRequest request = options.request;
  const KernelTraits traits(kernel);
  const Shape shape = product.shape();
  if (!request.forks && !request.split) {
    const double cycles = estimated_cycles(shape, traits) / static_cast<double>(nodes());
    threads_per_node_ = std::min(threads_per_node_, useful_threads(cycles));
  }
  if (options.grid) {
    choice_ = plan_for_hosts({*options.grid, true, false, threads_per_node_}, traits,
                             {dtype_of<Accumulator<T>>, shape, product.beta != Accumulator<T>{0}}, request);
    bytes_per_node_ =
        choice_.front().schedule(shape).footprint(threads_per_node_, traits.element_bytes).total();
  } else {
    if (request.grid || request.layers || request.panel || request.lookahead || request.tile_m ||
        request.tile_n || request.collective) {
      throw InputError(
          "--plan grid, layers, panel, lookahead, tile_m, tile_n and collective steer eSUMMA; add --grid "
          "RxC, or leave "
          "them out");
    }
    request.algorithm.reset();  // on one node, they are all the five loops
    is_matvec_ = request == PlanRequest{} && weft::is_matvec(kernel, product);
    if (is_matvec_) threads_per_node_ = std::min(options.threads, useful_threads(sweep_cycles<T>(shape)));
    small_ = request == PlanRequest{} && !kernel.only_own_panels && is_small(product);
    const ProductLayout layout = ProductLayout::of(product);
    plan_ = small_ ? small_plan(kernel, layout)
                   : choose_native_plan(layout, as_profiled(request, layout, traits, kernel.name), traits,
                                        threads_per_node_);
    bytes_per_node_ = native_scratch_bytes(plan_, shape, threads_per_node_, traits.element_bytes);
  }
  check_tile(nest().block, traits, kernel.name);
}

template <class T>
double NativeRun<T>::scratch_bytes() const {
  return real(bytes_per_node_ * nodes()) +
         (choice_.empty() ? 0 : widened_bytes(dtype_of<T>, product_.shape().elements()));
}

template <class T>
Index NativeRun<T>::summation_depth() const {
  const Index k = product_.shape().k;
  if (is_matvec_) return sweep_depth(k);
  return choice_.empty() ? weft::summation_depth(k, plan_.nest.block.kc) + plan_.split.k
                         : choice_.front().summation_depth(k);
}

template <class T>
void NativeRun<T>::operator()(const Product<T>& product, Progress* progress) const {
  if (is_matvec_) return multiply_as_matvec(kernel_, product, threads_per_node_);
  if (small_) return multiply_small(kernel_, product);
  if (choice_.empty()) {
    return multiply_native(NativeNode(thread_scratch(bytes_per_node_), threads_per_node_, progress), plan_,
                           kernel_, product);
  }
  const Schedule schedule = choice_.front().schedule(product.shape());
  in_accumulator_type(product, [&](const Product<Accumulator<T>>& operands) {
    ThreadGrid::run(nodes(), threads_per_node_, bytes_per_node_, progress,
                    [&](ThreadGrid& grid) { summa(grid, schedule, kernel_, operands); });
  });
}

#define WEFT_INSTANTIATE(T) template class NativeRun<T>;
WEFT_FOR_EACH_STORED(WEFT_INSTANTIATE)

}  // namespace weft
