// Makes a whole plan for one outline on a machine: fills in what a draft leaves open, and fits it to a node.
#pragma once

#include "distribution/planner.hpp"
#include "model/blocking.hpp"

namespace weft {

/// The choices that the planner searches over. Whatever the user has fixed overrides them.
struct Draft {
  Shape step;
  Index lookahead = 1;
  Collective collective = Collective::ring;
  TileShape tile;
  Index deepest_kc = 1;
  Index most_mc = max_extent;
  Index most_nc = max_extent;
  bool is_even = true;  ///< kc, mc and nc are lowered until their loops' trips are alike
  Order order = Order::n;
  std::optional<Forks> forks{};
};

class MachineFit {
 public:
  /// All four must outlive this.
  MachineFit(const Machine& machine, const Task& task, const PlanRequest& request, const Outline& outline,
             const Distribution& distribution);

  /// The largest that any node has, counted as at least 1 each way.
  const Shape& share() const { return share_; }

  /// The least that any node has, but at least 1, if the shares are weighted. Otherwise the largest.
  Index least_weighted_share(Dimension axis) const;

  const Machine& machine() const { return machine_; }
  const Dtype& dtype() const { return task_.dtype; }
  const PlanRequest& request() const { return request_; }

  /// By the analytical model. It need not fit.
  Draft first_draft() const;

  Plan plan_of(const Draft& draft) const;

  /// Shrinks what is free until the plan fits, but not the step along `kept`. Returns whether it then does.
  bool shrink(Draft& draft, std::optional<Dimension> kept = {}) const;

  /// The same, by any means. A local memory that is a cache takes whatever plan is fixed, and misses.
  bool force(Draft& draft);

  /// Why a draft does not fit.
  std::string refusal(const Draft& draft) const;

  /// The step that covers the share along `axis` evenly in so many trips, in whole register tiles if it can.
  Index step_for(const Draft& draft, Dimension axis, Index trips) const;

  Index deepest_kc(const TileShape& tile) const;

 private:
  TileShape default_tile() const;
  Forks default_forks(const Plan& plan) const;
  Footprint footprint_of(const Plan& plan) const;
  Index l1_bytes_needed(const Plan& plan) const;
  bool fits(const Plan& plan) const;

  const Machine& machine_;
  const Task& task_;
  const PlanRequest& request_;
  Outline outline_;
  const Distribution& distribution_;
  Shape share_;
  Index element_bytes_;
  Index room_;
  Index home_bytes_ = 0;  // of the operands that are placed in a node
};

}  // namespace weft
