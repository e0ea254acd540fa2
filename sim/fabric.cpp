#include "sim/fabric.hpp"

#include <cstdlib>

namespace weft::sim {

Fabric::Fabric(const GridShape& grid, const NetworkSpec& spec)
    : grid_(grid), spec_(spec), links_(static_cast<std::size_t>(4 * grid.nodes())) {}

Index Fabric::steps(Index from, Index to, Index size) const {
  if (spec_.topology == Topology::mesh) return to - from;
  const Index forwards = (to - from + size) % size;
  return 2 * forwards <= size ? forwards : forwards - size;
}

Index Fabric::hops(Index from, Index to) const {
  return std::abs(steps(from % grid_.cols, to % grid_.cols, grid_.cols)) +
         std::abs(steps(from / grid_.cols, to / grid_.cols, grid_.rows));
}

Flow Fabric::send(Index from, Index to, Index payload_bytes, Flow flow) {
  const Index wire_bytes = payload_bytes + ceil_div(payload_bytes, spec_.packet_bytes) * spec_.header_bytes;
  const Cycles occupancy = cycles_to_move(wire_bytes, spec_.link_bytes_per_cycle);
  Index row = from / grid_.cols;
  Index col = from % grid_.cols;
  const auto travel = [&](Index& place, Index goal, Index size, Index first_port) {
    const Index direction = steps(place, goal, size) > 0 ? 1 : -1;
    for (; place != goal; place = (place + direction + size) % size) {
      const Index link = 4 * (row * grid_.cols + col) + first_port + (direction > 0 ? 0 : 1);
      flow = links_[static_cast<std::size_t>(link)].pass(flow, occupancy, spec_.hop_cycles);
      traffic_bytes_ += static_cast<double>(payload_bytes);
    }
  };
  travel(col, to % grid_.cols, grid_.cols, 0);
  travel(row, to / grid_.cols, grid_.rows, 2);
  return flow;
}

}  // namespace weft::sim
