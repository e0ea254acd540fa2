// The cost of a stretch of a node's program, and how stretches join in sequences and forks.
//
// The L1 is modelled by reuse distance. A stretch knows how much of each buffer it touches, and what that
// would fetch into a cold cache. When the next stretch touches the same data, the cache spares it the fetch
// as far as all that lay between the two uses fits.
#pragma once

#include <vector>

#include "model/core_cost.hpp"
#include "model/machine.hpp"
#include "sim/counters.hpp"

namespace weft::sim {

class Stretch {
 public:
  explicit Stretch(const Machine& machine) : machine_(&machine) {}

  /// One step on one core, whose cycles count as `kind`.
  Stretch(const Machine& machine, const CoreCost& cost, double CoreTime::*kind);

  /// Notes that the step reads `region`, and perhaps writes it.
  void touch(const Region& region, Index element_bytes, bool written);

  /// Follows this with `count` stretches like `next`. Data that `next` shares with this is shared by all.
  void append(const Stretch& next, Index count = 1);

  /// Turns the misses into stalls and traffic. Nothing after it finds this stretch's data in L1.
  void settle();

  double cycles() const { return cycles_; }
  const CoreTime& time() const { return time_; }
  const Traffic& traffic() const { return traffic_; }

  /// The trips of a loop: all between the second and the last are like the second.
  struct Trips;
  static Stretch in_sequence(const Trips& trips);
  static Stretch forked(const Trips& trips, Index cores);

 private:
  struct Use {
    Index buffer;
    Index offset;
    double bytes;
    double fetched;
    double written_back;
  };

  double footprint() const;
  double share_kept(double distance_bytes) const;

  const Machine* machine_;
  double cycles_ = 0;
  CoreTime time_;
  Traffic traffic_;
  std::vector<Use> uses_;
  double last_footprint_ = 0;  // of the stretch appended last
};

struct Stretch::Trips {
  Index count;
  Stretch first;
  Stretch second;  ///< if there are three or more
  Stretch last;    ///< if there are two or more
};

}  // namespace weft::sim
