// The cost of a schedule: its redistributions and local updates, priced one by one and laid on a time line.
#pragma once

#include <limits>

#include "distribution/prices.hpp"

namespace weft {

struct Estimate {
  /// One stage, over the whole run.
  struct Line {
    Move move;  ///< of the largest step
    double times = 0;
    double cycles = 0;
  };

  double cycles = 0;  ///< less than the lines' sum, where transfers are hidden
  double score = 0;   ///< by the objective; unless a planner sets another, the cycles
  Traffic traffic;    ///< of one node
  std::vector<Line> lines;
  bool is_only_a_bound = false;
};

/// If the cores alone would take longer than `hopeless`, it stops there, and says so.
Estimate estimate(const Schedule& schedule, bool reads_c, const Prices& prices,
                  double hopeless = std::numeric_limits<double>::infinity());

}  // namespace weft
