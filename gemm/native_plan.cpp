#include "gemm/native_plan.hpp"

namespace weft {

NestPlan choose_native_nest(const Shape& shape, const PlanRequest& request, const TileShape& tile,
                            Index element_bytes, Index threads, const HostCaches& caches) {
  NestPlan plan;
  Blocking& block = plan.block;
  block.mr = request.mr.value_or(tile.mr);
  block.nr = request.nr.value_or(tile.nr);
  block.kc =
      request.kc.value_or(even_step(shape.k, analytical_kc({block.mr, block.nr}, caches.l1, element_bytes)));
  const Index depth = std::clamp<Index>(shape.k, 1, block.kc);
  block.mc =
      request.mc.value_or(even_step(shape.m, analytical_rows(depth, caches.l2, element_bytes), block.mr));
  block.nc =
      request.nc.value_or(even_step(shape.n, analytical_rows(depth, caches.last, element_bytes), block.nr));
  plan.order = request.order.value_or(Order::n);
  plan.forks = request.forks.value_or(Forks{.ic = threads > 1, .jr = threads > 1});
  return plan;
}

}  // namespace weft
