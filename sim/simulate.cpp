#include "sim/simulate.hpp"

#include "distribution/summa.hpp"
#include "sim/chip.hpp"

namespace weft::sim {

template <class T>
Counters simulate(Session& session, const Kernel<T>& kernel, const Product<T>& product) {
  return run_chip(session, [&](SimGrid& grid) { summa(grid, session.schedule, kernel, product); });
}

#define WEFT_INSTANTIATE(T) template Counters simulate(Session&, const Kernel<T>&, const Product<T>&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

Counters time_alone(const Machine& machine, const Task& task, const Schedule& schedule) {
  const auto [m, n, k] = schedule.shape();
  const Kernel<float>& kernel = *supported_kernels<float>().front();
  Session session(machine, schedule, task.dtype, KernelTraits(kernel), Mode::timing_only);
  return simulate<float>(
      session, kernel,
      {1, View<const float>::column_major({}, m, k), View<const float>::column_major({}, k, n),
       task.reads_c ? 1.0F : 0.0F, View<float>::column_major({}, m, n)});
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
