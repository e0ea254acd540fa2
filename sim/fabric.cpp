#include "sim/fabric.hpp"

#include <cstdlib>

namespace weft::sim {

Fabric::Fabric(const Machine& machine)
    : grid_(machine.grid), spec_(machine.noc), links_(static_cast<std::size_t>(ports * grid_.nodes())) {
  for (Index index = 0; index < grid_.nodes() + machine.dram_ports(); ++index) {
    const Index router = index < grid_.nodes() ? index : machine.router_of_dram_port(index - grid_.nodes());
    endpoints_.push_back({{router / grid_.cols, router % grid_.cols}});
  }
}

Index Fabric::steps(Index from, Index to, Index size) const {
  if (spec_.topology == Topology::mesh) return to - from;
  const Index forwards = to >= from ? to - from : to - from + size;
  return 2 * forwards <= size ? forwards : forwards - size;
}

Index Fabric::hops(Index from, Index to) const {
  const GridPosition& start = endpoints_[static_cast<std::size_t>(from)].router;
  const GridPosition& goal = endpoints_[static_cast<std::size_t>(to)].router;
  return std::abs(steps(start.col, goal.col, grid_.cols)) + std::abs(steps(start.row, goal.row, grid_.rows));
}

Cycles Fabric::latency(Index from, Index to) const {
  return spec_.interface_cycles + hops(from, to) * spec_.hop_cycles;
}

Train Fabric::train_of(Index payload_bytes) const {
  const Index wire_bytes = payload_bytes + ceil_div(payload_bytes, spec_.packet_bytes) * spec_.header_bytes;
  return {payload_bytes, cycles_to_move(wire_bytes, spec_.link_bytes_per_cycle)};
}

Flow Fabric::hop(GridPosition& at, bool along_row, Index direction, const Train& train, Flow flow) {
  const Port port = along_row ? (direction > 0 ? east : west) : (direction > 0 ? south : north);
  Channel& link = links_[static_cast<std::size_t>(ports * (at.row * grid_.cols + at.col) + port)];
  Index& place = along_row ? at.col : at.row;
  const Index size = along_row ? grid_.cols : grid_.rows;
  place += direction;
  place += place < 0 ? size : place == size ? -size : 0;
  traffic_bytes_ += static_cast<double>(train.payload_bytes);
  return link.pass(flow, train.occupancy, spec_.hop_cycles);
}

Flow Fabric::send(Index from, Index to, const Train& train, Flow flow) {
  flow = endpoint(from).in.pass(flow, train.occupancy, spec_.interface_cycles);
  GridPosition at = endpoint(from).router;
  const GridPosition goal = endpoint(to).router;
  for (const bool along_row : {true, false}) {
    const Index size = along_row ? grid_.cols : grid_.rows;
    Index count = along_row ? steps(at.col, goal.col, size) : steps(at.row, goal.row, size);
    if (spec_.topology == Topology::torus && 2 * count == size && ties_() > std::minstd_rand::max() / 2)
      count = -count;
    for (Index step = 0; step < std::abs(count); ++step)
      flow = hop(at, along_row, count > 0 ? 1 : -1, train, flow);
  }
  return endpoint(to).out.pass(flow, train.occupancy, 0);
}

std::vector<Flow> Fabric::multicast(const Members& group, const Train& train, Flow flow) {
  Endpoint& sender = endpoint(group.rank(group.own));
  const bool along_row = sender.router.row == endpoint(group.rank(group.own + 1)).router.row;
  std::vector<Flow> arrivals(static_cast<std::size_t>(group.size), flow);
  flow = sender.in.pass(flow, train.occupancy, spec_.interface_cycles);
  const Index forwards = spec_.topology == Topology::torus ? group.size / 2 : group.size - 1 - group.own;
  for (const Index direction : {1, -1}) {
    GridPosition at = sender.router;
    Flow branch = flow;
    for (Index step = 0; step < (direction > 0 ? forwards : group.size - 1 - forwards); ++step) {
      branch = hop(at, along_row, direction, train, branch);
      const Index member = along_row ? at.col : at.row;
      arrivals[static_cast<std::size_t>(member)] =
          endpoint(group.rank(member)).out.pass(branch, train.occupancy, 0);
    }
  }
  return arrivals;
}

std::vector<Cycles> Fabric::busy_cycles() const {
  std::vector<Cycles> busy;
  busy.reserve(links_.size());
  for (const Channel& link : links_) busy.push_back(link.busy_cycles());
  return busy;
}

Cycles Fabric::most_busy_cycles() const {
  Cycles most = 0;
  for (const Channel& link : links_) most = std::max(most, link.busy_cycles());
  for (const Endpoint& end : endpoints_) most = std::max({most, end.in.busy_cycles(), end.out.busy_cycles()});
  return most;
}

}  // namespace weft::sim
