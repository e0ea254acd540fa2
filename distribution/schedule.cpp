#include "distribution/schedule.hpp"

#include "gemm/regime.hpp"

namespace weft {
namespace {

/// With k = 0 there is still a step, to scale C.
Trips trips_over(const Shape& share, const Shape& step) {
  Trips trips;
  for (const Dimension axis : dimensions) trips[axis] = std::max<Index>(ceil_div(share[axis], step[axis]), 1);
  return trips;
}

}  // namespace

Schedule::Schedule(const Distribution& distribution, const Plan& plan, const Shape& shape)
    : Schedule(distribution, plan, shape, distribution.largest_share(shape)) {}

Schedule::Schedule(const Distribution& distribution, const Plan& plan, const Shape& shape, const Shape& share)
    : Loops(stationary(plan.algorithm), trips_over(share, plan.step), plan.lookahead),
      distribution_(&distribution),
      plan_(plan),
      shape_(shape),
      share_(share) {
  for (const Dimension axis : dimensions) block_[axis] = std::min(plan.step[axis], share[axis]);
  for (const Role role : roles) {
    homes_[role] = is_placed(role) ? *distribution.homes[role] : home_as_wanted(role);
    choose_route(role);
  }
}

/// The members of a group each take an equal part of their block.
Layout Schedule::home_as_wanted(Role role) const {
  const Sides sides = sides_of(role);
  const Deal among(group(role));
  if (role == Role::c && block_.m > block_.n) return {Axis(work(m_axis), among), Axis(work(n_axis))};
  return {Axis(work(sides.rows)), Axis(work(sides.cols), among)};
}

void Schedule::choose_route(Role role) {
  const Sides sides = sides_of(role);
  const auto rows = homes_[role].rows.within(work(sides.rows));
  const auto cols = homes_[role].cols.within(work(sides.cols));
  routes_[role] = Route::exchanged;
  if (!rows || !cols) return;
  if (*rows == Deal() && *cols == Deal()) {
    if (role != Role::c || group(role).size == 1) routes_[role] = Route::kept;
  } else if (*rows == Deal() && cols->direction() == group(role)) {
    // Pieces must be packed, and so must what they are multiplied by, so a thin block is better put in order.
    // An all-gather would also serve members that have nothing to do.
    const bool all_work = work(sides.other).map.owners(shape_[sides.other]) == group(role).size;
    if (role != Role::c && distribution_->in_place && (block_[sides.rows] <= few || !all_work)) return;
    routes_[role] = Route::grouped;
    if (role != Role::c) senders_[role] = *cols;
  } else if (role == Role::c && *cols == Deal() && rows->direction() == group(role)) {
    routes_[role] = Route::grouped;
  }
}

Range Schedule::trip(Dimension axis, Index part, Index trip) const {
  const IndexMap& map = work(axis).map;
  const Index owned = map.count(part, shape_[axis]);
  const auto begin = [&](Index index) {
    const Index passed = std::min(index * plan_.step[axis], share_[axis]);
    // A smaller weighted share has smaller blocks, so that every step is balanced.
    return map.is_weighted() && owned > 0 ? passed * owned / share_[axis] : std::min(passed, owned);
  };
  return {begin(trip), begin(trip + 1) - begin(trip)};
}

Index Schedule::most_at_home(const Axis& home, Dimension axis) const {
  const Deal& deal = work(axis);
  if (const auto further = home.within(deal)) return further->map.most_within(block_[axis]);
  const Index all = std::min(block_[axis] * deal.map.parts(), home.largest_count(shape_[axis]));
  if (deal.map.is_weighted()) return all;
  return std::min(all,
                  home.inner.map.most_within(home.outer.map.most_within(deal.map.span_of(block_[axis]))));
}

Index Schedule::piece_elements(Role role) const {
  const Sides sides = sides_of(role);
  return most_at_home(homes_[role].rows, sides.rows) * most_at_home(homes_[role].cols, sides.cols);
}

Index Schedule::staged_elements(Role role) const {
  if (routes_[role] == Route::kept || (role != Role::c && routes_[role] == Route::grouped)) return 0;
  const Index terms = role == Role::c ? group(role).size * piece_elements(role) : 0;
  // Between processes, a parcel that is not contiguous is copied at both ends.
  return distribution_->in_place ? block_elements(role) + std::max(terms, piece_elements(role)) : terms;
}

Footprint Schedule::footprint(Index cores, Index element_bytes) const {
  const auto blocks = [&](Role role) {
    return is_in_place(role) ? 0 : slots(role) * buffer_bytes(block_elements(role), element_bytes);
  };
  Footprint held{.c = blocks(Role::c),
                 .a = blocks(Role::a),
                 .b = blocks(Role::b),
                 .packing = packing_bytes(plan_.nest, block_, cores, element_bytes)};
  if (routes_[Role::c] != Route::kept && !is_placed(Role::c))
    held.c += slots(Role::c) * buffer_bytes(piece_elements(Role::c), element_bytes);
  for (const Role role : roles)
    held.messages += buffer_bytes(slots(role) * staged_elements(role), element_bytes);
  return held;
}

std::vector<NodeLoad> loads_of(const Schedule& schedule) {
  const Distribution& distribution = schedule.distribution();
  const Shape& shape = schedule.shape();
  std::vector<NodeLoad> loads(static_cast<std::size_t>(distribution.nodes()));
  for (Index node = 0; node < distribution.nodes(); ++node) {
    NodeLoad& load = loads[static_cast<std::size_t>(distribution.rank_of(node))];
    load.multiply_adds = distribution.share_of(node, shape).multiply_adds();
    for (const Role role : roles) {
      if (const auto& home = distribution.homes[role])
        load.words_at_home += real(home->rows.count(node, shape[sides_of(role).rows]) *
                                   home->cols.count(node, shape[sides_of(role).cols]));
    }
  }
  return loads;
}

}  // namespace weft
