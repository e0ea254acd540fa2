// The whole machine, built from its description.
#pragma once

#include <functional>

#include "sim/sim_grid.hpp"

namespace weft::sim {

/// Runs `program` on every node of a new chip. Each node gets `data_bytes` of real memory, or none if that is
/// zero. SystemC elaborates once, so a process can call this once.
Counters run_chip(Session& session, Index data_bytes, const std::function<void(SimGrid&)>& program);

}  // namespace weft::sim
