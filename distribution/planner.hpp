// Completes a plan for a grid: of simulated nodes with real capacities, or of thread groups.
#pragma once

#include "gemm/traits.hpp"
#include "model/plan.hpp"

namespace weft {

/// Throws InputError, with the arithmetic, if the operands overflow DRAM or the plan overflows a node.
Plan plan_for_machine(const Machine& machine, const Dtype& dtype, const Shape& shape,
                      const PlanRequest& request);

Plan plan_for_threads(const GridShape& grid, Index threads_per_node, const KernelTraits& kernel,
                      const Shape& shape, const PlanRequest& request);

}  // namespace weft
