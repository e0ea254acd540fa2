// What `weft sim`, `weft tune` and `weft sweep` say about a simulated product.
#pragma once

#include "cli/commands.hpp"
#include "distribution/batch_deal.hpp"

namespace weft::cli {

/// The problem and the plan, with the command that replays it.
Json describe_planned(const Options& options, const Machine& machine, const Problem& problem,
                      const Candidate& candidate);

/// The same, and what the simulation counted.
Json describe_simulated(const Options& options, const Machine& machine, const Problem& problem,
                        const Candidate& candidate, const sim::Counters& counters,
                        const BatchDeal* deal = nullptr);

/// The machine, the product and the plan.
void print_planned(const Json& report, const Machine& machine);

/// From the cycles to the traffic.
void print_counted(const Json& report);

}  // namespace weft::cli
