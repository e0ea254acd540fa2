// A resource that carries so much in a cycle: a link, or a memory's port.
#pragma once

#include <cmath>
#include <vector>

#include "model/index.hpp"

namespace weft {

using Cycles = Index;

/// When a transfer's first and last bytes pass some point.
struct Flow {
  Cycles sent = 0;  ///< no later transfer can be anywhere before this
  Cycles head = 0;
  Cycles tail = 0;

  Flow after(Cycles latency) const { return {sent, head + latency, tail + latency}; }
};

inline Cycles cycles_to_move(Index bytes, double bytes_per_cycle) {
  return static_cast<Cycles>(std::ceil(static_cast<double>(bytes) / bytes_per_cycle));
}

/// A transfer books its whole route when it is sent, so one that is sent later may reach a channel sooner. It
/// takes the cycles that are still free, between the bookings, as the flits of different packets interleave.
class Channel {
 public:
  /// The head goes on without waiting for the tail.
  Flow pass(Flow flow, Cycles occupancy, Cycles latency);

  Cycles busy_cycles() const { return busy_cycles_; }

 private:
  struct Booking {
    Cycles begin;
    Cycles end;
  };

  std::vector<Booking> bookings_;  // in order, with gaps between them
  Cycles busy_cycles_ = 0;
};

}  // namespace weft
