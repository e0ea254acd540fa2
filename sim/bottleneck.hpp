// Says in a sentence what held a run back.
#pragma once

#include <string>

#include "model/plan.hpp"
#include "sim/counters.hpp"

namespace weft::sim {

std::string name_bottleneck(const Machine& machine, const Dtype& dtype, const Plan& plan, const Shape& shape,
                            const Counters& counters, Index problems = 1);

struct Bandwidth {
  std::string_view name;
  double bytes_per_cycle;  ///< of payload, on the whole machine
};

/// Of a matrix that streams once to the cores.
Bandwidth narrowest_on_the_way(const Machine& machine, bool from_dram);

/// For a matrix-vector product that moved so many bytes through `bound`.
std::string name_bottleneck(const Machine& machine, const Counters& counters, std::string_view core_limit,
                            const Bandwidth& bound, double bytes);

}  // namespace weft::sim
