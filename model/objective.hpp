// What a plan is judged by: its time, its energy, or their product.
#pragma once

#include "model/bounds.hpp"

namespace weft {

enum class Objective { time, energy, edp };

/// Each operation and each byte of the whole machine's traffic has a cost, and each core a static power.
inline double energy_joules(const Machine& machine, double flops, double cycles, const Traffic& bytes) {
  const EnergySpec& cost = machine.energy;
  const double picojoules = flops * cost.flop_pj + bytes.l1 * cost.l1_pj_per_byte +
                            bytes.local * cost.local_pj_per_byte + bytes.noc * cost.noc_pj_per_byte +
                            bytes.dram * cost.dram_pj_per_byte;
  return picojoules * 1e-12 +
         machine.seconds(cycles) * real(machine.cores()) * cost.static_mw_per_core * 1e-3;
}

/// Less is better.
inline double score_of(Objective objective, const Machine& machine, double flops, double cycles,
                       const Traffic& bytes) {
  if (objective == Objective::time) return cycles;
  return energy_joules(machine, flops, cycles, bytes) *
         (objective == Objective::edp ? machine.seconds(cycles) : 1);
}

}  // namespace weft
