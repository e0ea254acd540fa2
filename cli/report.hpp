// What `weft sim` and `weft run` both say about a product, as JSON and as text.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/problem.hpp"
#include "model/plan.hpp"
#include "model/text.hpp"
#include "sim/counters.hpp"

namespace weft::cli {

using Json = nlohmann::ordered_json;

Json describe(const Problem& problem);
Json describe(const Blocking& block);
Json describe_plan(std::string_view text);  ///< as --plan takes it
void add_outcome(Json& report, const Outcome& outcome);

/// Shares of `available` core cycles, which sum to 1.
Json breakdown_of(const sim::CoreTime& time, double available);

/// The words as a shell command that gives them back unchanged.
std::string shell_command(const std::vector<std::string>& words);

/// Bytes that are not UTF-8 are replaced.
std::string dump(const Json& report);
void print_json(const Json& report);
void print_line(std::string_view label, std::string_view text);

void print_timed(const Json& report);  ///< of a run on the host

std::string machine_text(const Machine& machine);
std::string settings_text(const Json& settings);  ///< "key=value,…"

// Of a product's report.
std::string product_text(const Json& report);
std::string verdict_text(const Json& report);
std::string outcome_text(const Json& report);

/// The exit status. A failed check is also reported on standard error.
int conclude(const Json& report);

}  // namespace weft::cli
