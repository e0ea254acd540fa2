// Lays priced steps on a time line, to see which transfers are hidden and which queue for DRAM.
#pragma once

#include "distribution/prices.hpp"

namespace weft {

/// The cycles until the last node is done. A few nodes stand for all, and a few trips for a long loop.
double rehearse(const Schedule& schedule, bool reads_c, const PricesByKind& prices,
                const Overheads& overheads);

}  // namespace weft
