// What the command says about a plan for a grid, and with --explain about those that lost.
#pragma once

#include "cli/report.hpp"
#include "distribution/planner.hpp"

namespace weft::cli {

/// Each with its plan, and its steps and their costs or why it cannot run.
Json describe_candidates(const Choice& choice, const Task& task);
Json describe(const Balance& balance, const Machine& machine);

/// Of anything with `algorithm` and `plan`.
std::string plan_text(const Json& report);
std::string shares_text(const Json& shares);

/// Prints nothing if the report has none.
void print_candidates(const Json& report);

}  // namespace weft::cli
