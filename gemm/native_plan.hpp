// Chooses the five loops' plan for the host.
#pragma once

#include "gemm/host.hpp"
#include "model/blocking.hpp"
#include "model/plan.hpp"

namespace weft {

/// Fills in what `request` leaves open. kc, which fixes the order of summation, never depends on `threads`.
NestPlan choose_native_nest(const Shape& shape, const PlanRequest& request, const TileShape& tile,
                            Index element_bytes, Index threads, const HostCaches& caches = host_caches());

}  // namespace weft
