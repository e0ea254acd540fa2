// What `weft tune` adds to a run's page: the comparison, and the landscape of kc and mc.
#pragma once

#include "cli/report.hpp"
#include "distribution/planner.hpp"

namespace weft::cli {

std::string tuning_sections(const Json& report, const Machine& machine, const Task& task, const Plan& best,
                            Objective objective);

}  // namespace weft::cli
