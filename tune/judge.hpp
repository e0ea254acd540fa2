// Lets the simulator judge plans, for their time alone, in parallel processes.
#pragma once

#include <functional>
#include <span>

#include "distribution/planner.hpp"
#include "sim/counters.hpp"

namespace weft::tune {

/// Calls `judged(index, counters)` for each candidate as its simulation ends. It asks `go_on` often, and
/// abandons the rest once that says no.
void judge(
    const Machine& machine, const Task& task, std::span<const Candidate> candidates, Index processes,
    const std::function<void(std::size_t, const sim::Counters&)>& judged,
    const std::function<bool()>& go_on = [] { return true; });

/// The estimate does not follow messages that meet on a link, nor conflicts in a local cache, so there it may
/// rank close algorithms wrongly. If they are quick to simulate, this does so, and puts the fastest first.
void settle_close_call(const Machine& machine, const Task& task, Choice& choice, Index processes);

}  // namespace weft::tune
