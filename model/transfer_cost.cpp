#include "model/transfer_cost.hpp"

#include <cmath>

namespace weft {
namespace {

double mean_hops_to_dram(const Machine& machine) {
  const GridShape& grid = machine.grid;
  Index hops = 0;
  for (Index node = 0; node < grid.nodes(); ++node)
    hops += machine.noc.hops(grid.position_of(node),
                             grid.position_of(machine.router_of_dram_port(machine.dram_port_of(node))), grid);
  return real(hops) / real(grid.nodes());
}

double there_and_back(const NetworkSpec& noc, double hops) {
  return 2 * (real(noc.interface_cycles) + hops * real(noc.hop_cycles));
}

}  // namespace

double dram_round_trip(const Machine& machine) {
  return there_and_back(machine.noc, mean_hops_to_dram(machine)) + real(machine.dram.latency_cycles) +
         std::ceil(real(machine.noc.wire_bytes(machine.local.line_bytes)) / machine.noc.link_bytes_per_cycle);
}

TransferCosts::TransferCosts(const Machine& machine)
    : machine_(machine), dram_hops_(mean_hops_to_dram(machine)) {}

double TransferCosts::wire_cycles(double bytes) const {
  return real(machine_.noc.wire_bytes(static_cast<Index>(bytes))) / machine_.noc.link_bytes_per_cycle;
}

TransferCost TransferCosts::dram(double bytes) const {
  if (bytes == 0) return {};
  const double moving =
      std::max({bytes / std::min(machine_.dma.bytes_per_cycle, machine_.local.bytes_per_cycle),
                port_cycles(bytes) / real(nodes_per_port())});
  return {moving + dram_latency(), bytes * dram_hops_};
}

double TransferCosts::dram_latency() const {
  return there_and_back(machine_.noc, dram_hops_) +
         real(machine_.dram.latency_cycles + machine_.local.latency_cycles);
}

double TransferCosts::port_cycles(double bytes) const {
  return real(nodes_per_port()) *
         std::max(bytes * real(machine_.dram_ports()) / machine_.dram.bytes_per_cycle, wire_cycles(bytes));
}

TransferCosts::Path TransferCosts::path(Index apart) const {
  const GridShape& grid = machine_.grid;
  const GridPosition to = grid.position_of(apart % grid.nodes());
  const Index along_row = std::abs(machine_.noc.steps(0, to.col, grid.cols));
  const Index along_col = std::abs(machine_.noc.steps(0, to.row, grid.rows));
  const auto sharing = [&](Index steps, Index size) {
    // Half way round a torus, messages go both ways. On a mesh, those that wrap round go back.
    if (machine_.noc.topology == Topology::mesh) return real(std::min(steps, size - steps));
    return 2 * steps == size ? 0.75 * real(steps) : real(steps);
  };
  return {real(along_row + along_col),
          std::max({sharing(along_row, grid.cols), sharing(along_col, grid.rows), 1.0})};
}

TransferCost TransferCosts::read(Index bytes, const Path& path) const {
  if (bytes == 0) return {};
  // A local memory serves its reader while it takes in what its own engine reads.
  const double moving =
      std::max({real(bytes) / machine_.dma.bytes_per_cycle, path.sharing * wire_cycles(real(bytes)),
                2 * real(bytes) / machine_.local.bytes_per_cycle});
  return {moving + there_and_back(machine_.noc, path.hops) + 2 * real(machine_.local.latency_cycles),
          real(bytes) * path.hops};
}

TransferCost TransferCosts::all_gather(Collective collective, Index size, Index stride,
                                       Index piece_bytes) const {
  const double others = real(size - 1);
  const Path next = path(stride);
  if (collective == Collective::ring) {
    const TransferCost round = read(piece_bytes, next);
    return {others * round.cycles, others * round.link_bytes};
  }
  if (collective == Collective::multicast) {
    const double bytes = real(piece_bytes);
    const double links =
        others * (machine_.noc.topology == Topology::torus ? std::max(next.sharing / 2, 1.0) : next.sharing);
    const double moving = std::max({bytes / machine_.dma.bytes_per_cycle, links * wire_cycles(bytes),
                                    real(size) * bytes / machine_.local.bytes_per_cycle});
    return {moving + there_and_back(machine_.noc, path(size / 2 * stride).hops) / 2 +
                2 * real(machine_.local.latency_cycles),
            others * bytes * next.hops};
  }
  TransferCost cost;
  for (Index held = 1; held < size; held *= 2) {
    const TransferCost round = read(std::min(held, size - held) * piece_bytes, path(held * stride));
    cost = {cost.cycles + round.cycles, cost.link_bytes + round.link_bytes};
  }
  return cost;
}

TransferCost TransferCosts::all_to_all(Index size, Index stride, Index parcel_bytes) const {
  // A sample of the peers, spread over the group, stands for all.
  const Index samples = std::min<Index>(size - 1, 13);
  TransferCost cost;
  for (Index sample = 0; sample < samples; ++sample) {
    const TransferCost one =
        read(parcel_bytes, path((1 + (2 * sample + 1) * (size - 1) / (2 * samples)) * stride));
    const double times = real(size - 1) / real(samples);
    cost = {cost.cycles + times * one.cycles, cost.link_bytes + times * one.link_bytes};
  }
  return cost;
}

}  // namespace weft
