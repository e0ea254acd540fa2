// What `weft sim`, `weft tune` and `weft sweep` say about a simulated product.
#pragma once

#include "cli/commands.hpp"
#include "distribution/batch_deal.hpp"

namespace weft::cli {

/// The start of a command that replays the problem, without its plan.
std::vector<std::string> replay_words(const Options& options, const Problem& problem,
                                      const Placement& placement);

/// The keys that every simulation has. `least` is the lower bound on its traffic.
Json describe_counted(const Machine& machine, const Dtype& dtype, double flops, const sim::Counters& counters,
                      const Traffic& least, const std::string& bottleneck);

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
