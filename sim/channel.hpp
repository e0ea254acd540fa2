// A resource that carries one transfer at a time: a link, or a memory's port.
#pragma once

#include <algorithm>
#include <cmath>

#include "model/index.hpp"
#include "sim/counters.hpp"

namespace weft::sim {

/// When a transfer's first and last bytes pass some point.
struct Flow {
  Cycles head = 0;
  Cycles tail = 0;
};

inline Cycles cycles_to_move(Index bytes, double bytes_per_cycle) {
  return static_cast<Cycles>(std::ceil(static_cast<double>(bytes) / bytes_per_cycle));
}

class Channel {
 public:
  /// Queues `flow` behind the transfers before it. The head goes on without waiting for the tail.
  Flow pass(Flow flow, Cycles occupancy, Cycles latency) {
    const Cycles start = std::max(flow.head, free_at_);
    free_at_ = start + occupancy;
    return {start + latency, std::max(flow.tail, free_at_) + latency};
  }

 private:
  Cycles free_at_ = 0;
};

}  // namespace weft::sim
