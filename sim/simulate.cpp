#include "sim/simulate.hpp"

#include "distribution/summa.hpp"
#include "sim/chip.hpp"

namespace weft::sim {
namespace {

/// Packed blocks take room in the simulated memory, but the arithmetic packs into the host's scratch.
Index data_bytes(const Machine& machine, const Plan& plan, const Dtype& dtype, Index k) {
  const Footprint held = footprint(plan, k, machine.cores_per_node, dtype.bytes());
  return held.c_tile + held.panels;
}

}  // namespace

template <class T>
Counters simulate(const Machine& machine, const Plan& plan, const Kernel<T>& kernel,
                  const Product<T>& product, Mode mode, Progress* progress) {
  Session session{machine, dtype_of<T>, KernelTraits(kernel), progress};
  const Index bytes = mode == Mode::with_data ? data_bytes(machine, plan, dtype_of<T>, product.shape().k) : 0;
  return run_chip(session, bytes, [&](SimGrid& grid) {
    summa_c(grid, plan, kernel, share_of(product, plan.grid, grid.position()));
  });
}

#define WEFT_INSTANTIATE(T)                                                                          \
  template Counters simulate(const Machine&, const Plan&, const Kernel<T>&, const Product<T>&, Mode, \
                             Progress*);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

double host_bytes(const Machine& machine, const Plan& plan, const Dtype& dtype, Index k) {
  return static_cast<double>(machine.grid.nodes()) * static_cast<double>(data_bytes(machine, plan, dtype, k));
}

double energy_joules(const Machine& machine, const Counters& counters, double flops) {
  const EnergySpec& cost = machine.energy;
  const Traffic& bytes = counters.traffic;
  const double picojoules = flops * cost.flop_pj + bytes.l1 * cost.l1_pj_per_byte +
                            bytes.local * cost.local_pj_per_byte + bytes.noc * cost.noc_pj_per_byte +
                            bytes.dram * cost.dram_pj_per_byte;
  const double seconds = machine.seconds(static_cast<double>(counters.cycles));
  return picojoules * 1e-12 + seconds * static_cast<double>(machine.cores()) * cost.static_mw_per_core * 1e-3;
}

}  // namespace weft::sim
