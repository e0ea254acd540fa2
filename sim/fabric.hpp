// The network's links and routing, in plain C++.
#pragma once

#include <random>
#include <vector>

#include "model/channel.hpp"
#include "model/machine.hpp"

namespace weft::sim {

/// A message, as all its packets together.
struct Train {
  Index payload_bytes = 0;
  Cycles occupancy = 0;  ///< of each link, headers included
};

/// Endpoints are the nodes, row by row, and then DRAM's ports. Each has a link into its router and one out of
/// it. Routing is in dimension order: along the row, then along the column.
class Fabric {
 public:
  /// The links out of a router, in this order.
  enum Port : Index { east, west, south, north, ports };

  explicit Fabric(const Machine& machine);

  /// Of a message that meets no other and holds no link.
  Cycles latency(Index from, Index to) const;
  Index hops(Index from, Index to) const;

  Train train_of(Index payload_bytes) const;

  /// Books each link on the way, and returns the message's arrival.
  Flow send(Index from, Index to, const Train& train, Flow flow);

  /// Along the routes to all the targets at once, crossing each link once. Returns the arrival at each.
  std::vector<Flow> multicast(Index from, const std::vector<Index>& targets, const Train& train, Flow flow);

  /// Payload bytes, summed over the links between routers.
  double traffic_bytes() const { return traffic_bytes_; }

  /// Of the links between routers, by router and port.
  std::vector<Cycles> busy_cycles() const;

  /// Of the busiest link, those into and out of the routers included.
  Cycles most_busy_cycles() const;

 private:
  struct Endpoint {
    GridPosition router;
    Channel in{};
    Channel out{};
  };

  /// Moves `at` over one link, and returns that.
  Channel& leave(GridPosition& at, bool along_row, Index direction);
  Flow cross(Channel& link, const Train& train, Flow flow);

  Endpoint& endpoint(Index index) { return endpoints_[static_cast<std::size_t>(index)]; }

  GridShape grid_;
  NetworkSpec spec_;
  std::vector<Flow> passing_;  // by router: the multicast that was last there
  std::vector<Index> passed_;  // and its number
  Index multicasts_ = 0;
  std::vector<Endpoint> endpoints_;
  std::vector<Channel> links_;
  std::minstd_rand ties_;  // which way to go half round a torus; the same in every run
  double traffic_bytes_ = 0;
};

}  // namespace weft::sim
