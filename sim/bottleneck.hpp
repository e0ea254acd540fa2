// Says in a sentence what held a run back.
#pragma once

#include <string>

#include "model/plan.hpp"
#include "sim/counters.hpp"

namespace weft::sim {

std::string name_bottleneck(const Machine& machine, const Dtype& dtype, const Plan& plan, const Shape& shape,
                            const Counters& counters, Index problems = 1);

}  // namespace weft::sim
