// The search for a machine's best plan: the model ranks thousands, and the simulator judges a few.
#pragma once

#include <functional>

#include "distribution/planner.hpp"
#include "sim/counters.hpp"

namespace weft::tune {

struct Judged {
  Candidate candidate;
  sim::Counters counters;
  double score = 0;
};

struct Tuning {
  std::optional<Judged> best;      ///< nothing only if it was stopped before any simulation had ended
  std::optional<Judged> standard;  ///< what `weft sim` would run
  std::optional<Judged> baseline;  ///< nothing also if the machine cannot run it
  Choice ranking;                  ///< by the model
  Index simulations = 0;
  bool stopped = false;
};

struct Effort {
  Objective objective = Objective::time;
  Index processes = 1;

  /// Whether to judge more plans than usual, for as long as `go_on` allows.
  bool open_ended = false;

  /// Is told how much of the usual work is done, from 0 to 1. It is 0 until there is a result.
  std::function<bool(double done)> go_on = [](double /*done*/) { return true; };
};

/// mr = nr = 4, kc = 40, mc = 130 and nc = 16, with m outermost and a task for each micro-kernel call.
PlanRequest baseline_request(const Machine& machine, const PlanRequest& request);

/// Unless it is stopped, its result does not depend on the number of processes.
Tuning tune(const Machine& machine, const Task& task, const PlanRequest& request, const Effort& effort);

}  // namespace weft::tune
