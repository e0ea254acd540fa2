#include "distribution/native.hpp"

#include "distribution/planner.hpp"
#include "distribution/summa.hpp"
#include "distribution/thread_grid.hpp"
#include "gemm/native_plan.hpp"
#include "model/error.hpp"

namespace weft {

template <class T>
NativeRun<T>::NativeRun(const Product<T>& product, const Kernel<T>& kernel, const NativeOptions& options)
    : product_(product),
      kernel_(kernel),
      options_(options),
      threads_per_node_(std::max<Index>(options.threads / options.grid.value_or(GridShape{}).nodes(), 1)) {
  const PlanRequest& request = options.request;
  if (options.grid) {
    plan_ = plan_for_threads(*options.grid, threads_per_node_, kernel.tile, dtype_of<T>, product.shape(),
                             request);
  } else if (request.panel || request.lookahead || request.tile_m || request.tile_n) {
    throw InputError(
        "--plan panel, lookahead, tile_m and tile_n steer eSUMMA; add --grid RxC, or leave them out");
  } else {
    plan_.nest = choose_native_nest(product.shape(), request, kernel.tile, bytes_of<T>, threads_per_node_);
  }
  if (kernel.only_own_panels && TileShape{plan_.nest.block.mr, plan_.nest.block.nr} != kernel.tile) {
    throw InputError("the {} kernel has one tile, mr={},nr={}; leave mr and nr out of --block", kernel.name,
                     kernel.tile.mr, kernel.tile.nr);
  }
}

template <class T>
Index NativeRun<T>::bytes_per_node() const {
  const Shape shape = product_.shape();
  return options_.grid ? footprint(plan_, shape.k, threads_per_node_, bytes_of<T>).total()
                       : packing_bytes(plan_.nest, shape, threads_per_node_, bytes_of<T>);
}

template <class T>
void NativeRun<T>::operator()() const {
  if (options_.grid) {
    ThreadGrid::run(plan_.grid, threads_per_node_, bytes_per_node(), options_.progress,
                    [&](ThreadGrid& grid) {
                      summa_c(grid, plan_, kernel_, share_of(product_, plan_.grid, grid.position()));
                    });
  } else {
    multiply(NativeNode(thread_scratch(bytes_per_node()), threads_per_node_, options_.progress), plan_.nest,
             kernel_, product_.alpha, Whole<T>{product_.a}, Whole<T>{product_.b.transposed()}, product_.beta,
             product_.c);
  }
}

#define WEFT_INSTANTIATE(T) template class NativeRun<T>;
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
