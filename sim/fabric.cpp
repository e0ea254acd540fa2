#include "sim/fabric.hpp"

#include <cstdlib>
#include <utility>

namespace weft::sim {

Fabric::Fabric(const Machine& machine)
    : grid_(machine.grid),
      spec_(machine.noc),
      passing_(static_cast<std::size_t>(grid_.nodes())),
      passed_(passing_.size()),
      links_(static_cast<std::size_t>(ports * grid_.nodes())) {
  for (Index index = 0; index < grid_.nodes() + machine.dram_ports(); ++index) {
    const Index router = index < grid_.nodes() ? index : machine.router_of_dram_port(index - grid_.nodes());
    endpoints_.push_back({grid_.position_of(router)});
  }
}

Index Fabric::hops(Index from, Index to) const {
  return spec_.hops(endpoints_[static_cast<std::size_t>(from)].router,
                    endpoints_[static_cast<std::size_t>(to)].router, grid_);
}

Cycles Fabric::latency(Index from, Index to) const {
  return spec_.interface_cycles + hops(from, to) * spec_.hop_cycles;
}

Train Fabric::train_of(Index payload_bytes) const {
  return {payload_bytes, cycles_to_move(spec_.wire_bytes(payload_bytes), spec_.link_bytes_per_cycle)};
}

Channel& Fabric::leave(GridPosition& at, bool along_row, Index direction) {
  const Port port = along_row ? (direction > 0 ? east : west) : (direction > 0 ? south : north);
  Channel& link = links_[static_cast<std::size_t>(ports * grid_.rank_of(at) + port)];
  Index& place = along_row ? at.col : at.row;
  const Index size = along_row ? grid_.cols : grid_.rows;
  place += direction;
  place += place < 0 ? size : place == size ? -size : 0;
  return link;
}

Flow Fabric::cross(Channel& link, const Train& train, Flow flow) {
  traffic_bytes_ += static_cast<double>(train.payload_bytes);
  return link.pass(flow, train.occupancy, spec_.hop_cycles);
}

Flow Fabric::send(Index from, Index to, const Train& train, Flow flow) {
  flow = endpoint(from).in.pass(flow, train.occupancy, spec_.interface_cycles);
  GridPosition at = endpoint(from).router;
  const GridPosition goal = endpoint(to).router;
  for (const bool along_row : {true, false}) {
    const Index size = along_row ? grid_.cols : grid_.rows;
    Index count = along_row ? spec_.steps(at.col, goal.col, size) : spec_.steps(at.row, goal.row, size);
    if (spec_.topology == Topology::torus && 2 * count == size && ties_() > std::minstd_rand::max() / 2)
      count = -count;
    for (Index step = 0; step < std::abs(count); ++step)
      flow = cross(leave(at, along_row, count > 0 ? 1 : -1), train, flow);
  }
  return endpoint(to).out.pass(flow, train.occupancy, 0);
}

std::vector<Flow> Fabric::multicast(Index from, const std::vector<Index>& targets, const Train& train,
                                    Flow flow) {
  const Flow sent = endpoint(from).in.pass(flow, train.occupancy, spec_.interface_cycles);
  ++multicasts_;
  std::vector<Flow> arrivals;
  for (const Index target : targets) {
    GridPosition at = endpoint(from).router;
    const GridPosition goal = endpoint(target).router;
    Flow branch = sent;
    for (const bool along_row : {true, false}) {
      const Index count =
          along_row ? spec_.steps(at.col, goal.col, grid_.cols) : spec_.steps(at.row, goal.row, grid_.rows);
      for (Index step = 0; step < std::abs(count); ++step) {
        Channel& link = leave(at, along_row, count > 0 ? 1 : -1);
        const auto router = static_cast<std::size_t>(grid_.rank_of(at));
        if (std::exchange(passed_[router], multicasts_) != multicasts_)
          passing_[router] = cross(link, train, branch);
        branch = passing_[router];
      }
    }
    arrivals.push_back(endpoint(target).out.pass(branch, train.occupancy, 0));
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
