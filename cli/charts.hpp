// The charts of the HTML report, as inline SVG.
#pragma once

#include <string>

#include "cli/report.hpp"
#include "sim/timeline.hpp"

namespace weft::cli {

/// The colour of each part of the breakdown, in its order.
std::string_view colour_of(std::size_t part);

std::string roofline_chart(const Json& report, const Machine& machine);
std::string link_chart(const Machine& machine, Cycles cycles, const std::vector<Cycles>& link_busy_cycles);
std::string balance_chart(const Machine& machine, Cycles cycles,
                          const std::vector<sim::CoreTime>& node_times);
std::string timeline_chart(const Machine& machine, Cycles cycles, const sim::Timeline& timeline);

}  // namespace weft::cli
