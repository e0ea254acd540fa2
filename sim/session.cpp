#include "sim/session.hpp"

#include "sim/fabric.hpp"

namespace weft::sim {
namespace {

/// For one line, on an idle network, from a node at the mean distance from its DRAM port.
double dram_round_trip(const Machine& machine) {
  const Fabric fabric(machine);
  const Index nodes = machine.grid.nodes();
  Cycles each_way = 0;
  for (Index node = 0; node < nodes; ++node)
    each_way += fabric.latency(node, nodes + machine.dram_port_of(node));
  return 2 * static_cast<double>(each_way) / static_cast<double>(nodes) +
         static_cast<double>(machine.dram.latency_cycles +
                             fabric.train_of(machine.local.line_bytes).occupancy);
}

}  // namespace

Index data_bytes_per_node(const Machine& machine, const Plan& plan, const Dtype& dtype, Index k) {
  const Footprint held = footprint(plan, k, machine.cores_per_node, dtype.bytes());
  return held.c_tile + held.panels;
}

Session::Session(const Machine& chip, const Plan& chosen, const Dtype& type, Index k,
                 const KernelTraits& kernel, Mode mode)
    : machine(chip),
      plan(chosen),
      dtype(type),
      native_kernel(kernel),
      held(footprint(chosen, k, chip.cores_per_node, type.bytes())),
      meter(chip, type, dram_round_trip(chip)),
      node_bytes_(mode == Mode::with_data ? data_bytes_per_node(chip, chosen, type, k) : 0),
      data_(node_bytes_ * chip.grid.nodes()) {}

bool Session::is_local(Index home) const {
  const Placement& placement = plan.placement;
  return home == home_of_a   ? placement.a_is_local
         : home == home_of_b ? placement.b_is_local
                             : placement.c_is_local;
}

}  // namespace weft::sim
