#include "sim/session.hpp"

#include "model/transfer_cost.hpp"

namespace weft::sim {

Session::Session(const Machine& chip, const Schedule& steps, const Dtype& type, const KernelTraits& kernel,
                 Mode mode)
    : machine(chip),
      schedule(steps),
      dtype(type),
      native_kernel(kernel),
      held(steps.footprint(chip.cores_per_node, type.bytes())),
      meter(chip, type, dram_round_trip(chip)),
      node_bytes_(mode == Mode::with_data ? held.blocks() : 0),
      data_(node_bytes_ * chip.grid.nodes()) {}

}  // namespace weft::sim
