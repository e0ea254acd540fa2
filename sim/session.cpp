#include "sim/session.hpp"

#include "model/transfer_cost.hpp"

namespace weft::sim {

Footprint held_by_node(const Machine& machine, const Schedule& schedule, const Dtype& dtype,
                       const BatchDeal* batch) {
  if (batch != nullptr && batch->worker == Worker::core) return batch->held;
  return schedule.footprint(machine.cores_per_node, dtype.bytes());
}

Session::Session(const Machine& chip, const Schedule& steps, const Dtype& type, const KernelTraits& kernel,
                 Mode mode, const BatchDeal* batch)
    : machine(chip),
      schedule(steps),
      deal(batch),
      dtype(type),
      native_kernel(kernel),
      held(held_by_node(chip, steps, type, batch)),
      meter(chip, type, dram_round_trip(chip)),
      widening_(kernel.element_bytes / type.bytes()),
      node_bytes_(mode == Mode::with_data ? widening_ * held.blocks() : 0),
      data_(node_bytes_ * chip.grid.nodes()) {}

}  // namespace weft::sim
