// Chooses a plan for a grid, in the manner of Design by Transformation.
//
// An outline (the stationary operand, a logical grid and its layers) gives a schedule: a short sequence of
// redistributions and updates, less those that are redundant. Each outline is refined to fit the memory and
// is costed, and the cheapest is taken.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "distribution/estimate.hpp"
#include "gemm/traits.hpp"
#include "model/objective.hpp"

namespace weft {

struct Candidate {
  Plan plan;
  std::shared_ptr<const Distribution> distribution;
  Estimate estimate{};
  std::string refusal{};  ///< why it cannot run, if so
  std::optional<Index> simulated_cycles{};

  /// It lasts as long as this does.
  Schedule schedule(const Shape& shape) const { return {*distribution, plan, shape}; }

  /// The most roundings that any term of a k-term sum meets.
  Index summation_depth(Index k) const {
    const IndexMap& parts = distribution->work[k_axis].map;
    const Index share = parts.largest_count(k);
    return weft::summation_depth(share, plan.nest.block.kc) +
           (parts.parts() > 1 ? (parts.parts() + 1) * ceil_div(share, plan.step.k) : 0);
  }
};

/// Every candidate. The first is the one to run, and the rest follow by cost.
using Choice = std::vector<Candidate>;

/// Of those that cost about the least, the one that sends least goes first. Throws InputError if every one is
/// refused.
Choice ranked(Choice candidates);

/// Throws InputError, with the arithmetic, if the operands overflow DRAM or no plan fits a node.
Choice plan_for_machine(const Machine& machine, const Task& task, const PlanRequest& request,
                        Objective objective = Objective::time);

/// A longer search, which costs about `plans` more of them unless `go_on` stops it. Returns all that it
/// costed.
Choice explore(const Machine& machine, const Task& task, const PlanRequest& request, Objective objective,
               Index plans, const std::function<bool()>& go_on);

/// Nodes that are groups of threads, or MPI ranks.
struct Hosts {
  GridShape grid;
  bool keeps_shape = false;  ///< otherwise, any logical grid of as many nodes will do
  bool are_ranks = false;    ///< then each holds only its elemental share
  Index threads_per_node = 1;
};

/// Beyond its shares and its packed blocks, a rank takes no more than this, unless the request fixes more.
inline constexpr Index max_workspace_bytes = 64 << 20;

/// The choice never depends on the threads.
Choice plan_for_hosts(const Hosts& hosts, const KernelTraits& kernel, const Task& task,
                      const PlanRequest& request);

/// For operands that lie on ranks as the caller has them.
Choice plan_for_layouts(const Hosts& hosts, const KernelTraits& kernel, const Task& task,
                        const ByRole<Layout>& homes, const PlanRequest& request);

}  // namespace weft
