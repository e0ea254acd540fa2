// eSUMMA's three loops over blocks, and when each operand's block changes.
//
// Each step multiplies one block of A by one of B into one of C. The innermost loop runs along the dimension
// that the stationary operand lacks, so its block stays while panels of the other two stream by.
#pragma once

#include "distribution/layout.hpp"

namespace weft {

/// For each of the loops over m, n and k: which trip, or how many.
using Trips = Shape;

class Loops {
 public:
  Loops(Role still, const Trips& trips, Index lookahead)
      : still_(still), trips_(trips), lookahead_(lookahead) {}

  /// From the innermost out.
  std::array<Dimension, 3> order() const {
    if (still_ == Role::c) return {k_axis, m_axis, n_axis};
    return {sides_of(still_).other, k_axis, sides_of(still_).rows};
  }

  /// Every node makes every trip, even one that owns nothing, because a collective needs all its members.
  const Trips& trips() const { return trips_; }
  Index steps() const { return trips_.m * trips_.n * trips_.k; }

  Trips trips_at(Index step) const {
    Trips at;
    for (const Dimension axis : order()) {
      at[axis] = step % trips_[axis];
      step /= trips_[axis];
    }
    return at;
  }

  /// For how many steps a block stays.
  Index stay(Role role) const {
    Index count = 1;
    for (const Dimension axis : order()) {
      if (axis == sides_of(role).other) count = trips_[axis];
      if (trips_[axis] > 1) break;
    }
    return count;
  }

  /// How many blocks a node holds at once. No block of C may be on its way home twice.
  Index slots(Role role) const {
    if (role == still_) return 1;
    return std::min(lookahead_ + 1, role == Role::c ? trips_[order()[0]] : steps() / stay(role));
  }

 private:
  Role still_;
  Trips trips_;
  Index lookahead_;
};

}  // namespace weft
