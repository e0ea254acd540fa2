#include "sim/synthetic_traffic.hpp"

#include <random>

#include "sim/fabric.hpp"

namespace weft::sim {
namespace {

Index destination(Pattern pattern, const GridShape& grid, Index source, std::mt19937_64& random) {
  const Index row = source / grid.cols;
  const Index col = source % grid.cols;
  const auto nearly_opposite = [](Index place, Index size) { return (place + ceil_div(size, 2) - 1) % size; };
  switch (pattern) {
    case Pattern::transpose: return col * grid.cols + row;
    case Pattern::tornado:
      return nearly_opposite(row, grid.rows) * grid.cols + nearly_opposite(col, grid.cols);
    default: return std::uniform_int_distribution<Index>(0, grid.nodes() - 1)(random);
  }
}

}  // namespace

SyntheticResult run_synthetic(const Machine& machine, const SyntheticLoad& load) {
  const Index nodes = machine.grid.nodes();
  const double chance = load.flits_per_node_cycle / static_cast<double>(load.packet_flits);
  const auto end = std::max<Cycles>(
      static_cast<Cycles>(static_cast<double>(load.packets) / chance / static_cast<double>(nodes)), 10);
  const Cycles warm = end / 10;

  Fabric fabric(machine);
  std::mt19937_64 random(load.seed);
  std::geometric_distribution<Index> idle_slots(std::min(chance, 1 - 1e-12));
  SyntheticResult result;
  double measured = 0;
  // A slot is one node in one cycle. Drawing the gaps between packets skips the idle ones.
  for (Index slot = idle_slots(random); slot < end * nodes; slot += 1 + idle_slots(random)) {
    const Cycles now = slot / nodes;
    const Index from = slot % nodes;
    const Index to = destination(load.pattern, machine.grid, from, random);
    const Cycles arrival = fabric.send(from, to, {0, load.packet_flits}, {now, now, now}).tail;
    const auto hops = static_cast<double>(fabric.hops(from, to));
    result.flit_hops += hops * static_cast<double>(load.packet_flits);
    // Taking off the wires' own latency keeps the start of the run out of the count, however long they are.
    const Cycles delivered = arrival - fabric.latency(from, to);
    if (delivered >= warm && delivered < end) result.accepted += static_cast<double>(load.packet_flits);
    if (now < warm) continue;
    ++measured;
    result.latency_cycles += static_cast<double>(arrival - now);
    result.mean_hops += hops;
  }
  result.latency_cycles /= std::max(measured, 1.0);
  result.mean_hops /= std::max(measured, 1.0);
  result.accepted /= static_cast<double>((end - warm) * nodes);
  return result;
}

}  // namespace weft::sim
