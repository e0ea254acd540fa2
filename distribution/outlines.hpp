// What the planners for machines and for hosts share: the outlines to try, and the rules of a request.
#pragma once

#include "distribution/planner.hpp"

namespace weft {

/// Those that `request` allows on `nodes`, the plainest first. Throws InputError if there are none.
std::vector<Outline> outlines_for(const GridShape& nodes, bool keeps_shape, const PlanRequest& request);

/// The kc nearest to `wanted` that divides a panel which the user has fixed.
Index kc_within_panel(Index wanted, Index k, const PlanRequest& request);

/// Throws InputError if it has keys that are not for a grid, or a panel that would cut a kc block.
void check_grid_request(const PlanRequest& request, Index k);

}  // namespace weft
