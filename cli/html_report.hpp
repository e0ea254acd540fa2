// A simulation as one HTML page.
#pragma once

#include <string>

#include "cli/report.hpp"
#include "sim/timeline.hpp"

namespace weft::cli {

/// `more` is markup that goes before the charts.
std::string html_report(const Json& report, const Machine& machine, const sim::Observations& observations,
                        std::string_view more = "");

}  // namespace weft::cli
