// The network's links and routing, in plain C++.
#pragma once

#include <vector>

#include "model/machine.hpp"
#include "sim/channel.hpp"

namespace weft::sim {

/// Routers are numbered row by row. Routing is in dimension order: along the row, then along the column.
class Fabric {
 public:
  Fabric(const GridShape& grid, const NetworkSpec& spec);

  Index hops(Index from, Index to) const;

  /// Reserves each link on the way for all the packets of a message, and returns its arrival.
  Flow send(Index from, Index to, Index payload_bytes, Flow flow);

  /// Payload bytes, summed over the links crossed.
  double traffic_bytes() const { return traffic_bytes_; }

 private:
  /// The signed number of steps along one axis. A torus goes the short way, and forwards on a tie.
  Index steps(Index from, Index to, Index size) const;

  GridShape grid_;
  NetworkSpec spec_;
  std::vector<Channel> links_;  // four out of each router
  double traffic_bytes_ = 0;
};

}  // namespace weft::sim
