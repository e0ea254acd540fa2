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
    : Session(chip, type, kernel, mode, held_by_node(chip, steps, type, batch),
              {{steps.is_placed(Role::a), steps.is_placed(Role::b), steps.is_placed(Role::c)}}) {
  schedule = &steps;
  deal = batch;
  collective = steps.plan().collective.value_or(Collective::ring);
  for (const Role role : {Role::a, Role::b}) senders[role] = steps.senders(role).direction();
}

Session::Session(const Machine& chip, const Dtype& type, const KernelTraits& kernel, Mode mode, Index bytes,
                 const Placement& placement)
    : Session(chip, type, kernel, mode, Footprint{.a = bytes},
              {{placement.a_is_local, placement.b_is_local, placement.c_is_local}}) {}

Session::Session(const Machine& chip, const Dtype& type, const KernelTraits& kernel, Mode mode,
                 const Footprint& footprint, const ByRole<bool>& placed)
    : machine(chip),
      is_placed(placed),
      dtype(type),
      native_kernel(kernel),
      held(footprint),
      meter(chip, type, dram_round_trip(chip)),
      widening_(kernel.element_bytes / type.bytes()),
      node_bytes_(mode == Mode::with_data ? widening_ * held.blocks() : 0),
      data_(node_bytes_ * chip.grid.nodes()) {}

}  // namespace weft::sim
