// A simulation as one HTML page, with no scripts and nothing to fetch.
#pragma once

#include <string>

#include "cli/report.hpp"
#include "sim/timeline.hpp"

namespace weft::cli {

std::string html_report(const Json& report, const Machine& machine, const sim::Observations& observations);

}  // namespace weft::cli
