// A plan laid over a distribution: the steps of eSUMMA, and how each operand's blocks travel. The planner
// costs what this says, and the nodes carry it out.
#pragma once

#include "distribution/distribution.hpp"
#include "distribution/loops.hpp"
#include "model/bounds.hpp"
#include "model/footprint.hpp"

namespace weft {

/// Bringing a block from its home takes an all-to-all and then an all-gather, and C's way back is the
/// reverse. A stage that would move nothing is dropped, and two that remain are merged.
enum class Route {
  kept,       ///< each node has what it needs
  grouped,    ///< an all-gather, or for C a reduce-scatter, within one direction of the grid
  exchanged,  ///< one all-to-all, straight between the owners and the users
};

class Schedule : public Loops {
 public:
  /// `distribution` must outlive this. `shape` may have less of k than was planned for.
  Schedule(const Distribution& distribution, const Plan& plan, const Shape& shape);

  const Distribution& distribution() const { return *distribution_; }
  const Plan& plan() const { return plan_; }
  const Shape& shape() const { return shape_; }
  const Deal& work(Dimension axis) const { return distribution_->work[axis]; }

  /// The local indices that one part of the work has in a trip. There may be none.
  Range trip(Dimension axis, Index part, Index trip) const;
  Range own_trip(Dimension axis, Index node, const Trips& at) const {
    return trip(axis, work(axis).part_of(node), at[axis]);
  }

  /// Whether a node has any of a dimension. If not, it needs nothing of the operand that lacks that
  /// dimension, or has nothing to add to it. With k = 0, the first part still scales C.
  bool takes_part(Index node, Dimension axis) const {
    const Index part = work(axis).part_of(node);
    return shape_[axis] == 0 ? part == 0 : work(axis).map.count(part, shape_[axis]) > 0;
  }

  /// The largest that any node has: in all, and in any step.
  const Shape& share() const { return share_; }
  const Shape& block() const { return block_; }
  Index block_elements(Role role) const { return block_[sides_of(role).rows] * block_[sides_of(role).cols]; }

  const Layout& home(Role role) const { return homes_[role]; }
  bool is_placed(Role role) const { return distribution_->homes[role].has_value(); }
  Route route(Role role) const { return routes_[role]; }

  /// The nodes that need the same block of an operand, or for C that sum into it.
  Direction group(Role role) const { return work(sides_of(role).other).direction(); }

  /// Who in the group sends which k of an input's block. There is one sender unless its route is `grouped`.
  const Deal& senders(Role role) const { return senders_[role]; }

  bool is_in_place(Role role) const { return distribution_->in_place && routes_[role] == Route::kept; }

  /// The most entries of an operand's home on one node that take part in one step.
  Index piece_elements(Role role) const;

  /// The room that one block's parcels take while they wait to be sent, added up or put in place.
  Index staged_elements(Role role) const;

  Footprint footprint(Index cores, Index element_bytes) const;

 private:
  Schedule(const Distribution& distribution, const Plan& plan, const Shape& shape, const Shape& share);

  Layout home_as_wanted(Role role) const;
  void choose_route(Role role);
  Index most_at_home(const Axis& home, Dimension axis) const;

  const Distribution* distribution_;
  Plan plan_;
  Shape shape_;
  Shape share_;
  Shape block_;
  ByRole<Layout> homes_;
  ByRole<Route> routes_{};
  ByRole<Deal> senders_;
};

/// By rank.
std::vector<NodeLoad> loads_of(const Schedule& schedule);

}  // namespace weft
