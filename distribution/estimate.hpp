// The cost of a schedule: its redistributions and local updates, priced one by one and laid on a time line.
#pragma once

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
  Traffic traffic;    ///< of the busiest node
  std::vector<Line> lines;
};

Estimate estimate(const Schedule& schedule, bool reads_c, const Prices& prices);

}  // namespace weft
