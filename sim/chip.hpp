// The whole machine, built from its description.
#pragma once

#include <functional>

#include "sim/sim_grid.hpp"

namespace weft::sim {

/// Runs `program` on every node of a new chip. SystemC elaborates once, so a process can call this once.
Counters run_chip(Session& session, const std::function<void(SimGrid&)>& program);

}  // namespace weft::sim
