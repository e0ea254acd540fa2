// What a step costs one core whose operands are all in its L1: an instruction count against its pipelines.
#pragma once

#include <string_view>

#include "model/machine.hpp"
#include "model/segment.hpp"
#include "model/sweep_work.hpp"

namespace weft {

struct CoreCost {
  double cycles = 0;
  double l1_bytes = 0;     ///< loaded and stored
  std::string_view limit;  ///< the part of the core that sets the pace
};

CoreCost core_cost(const TileWork& work, const Machine& machine, const Dtype& dtype);
CoreCost core_cost(const PackWork& work, const Machine& machine, const Dtype& dtype);
CoreCost core_cost(const ScaleWork& work, const Machine& machine, const Dtype& dtype);

// A matrix engine has nothing to reuse in these, so they run on the FMA units.
CoreCost core_cost(const SweepWork& work, const Machine& machine, const Dtype& dtype);
CoreCost core_cost(const SegmentWork& work, const Machine& machine, const Dtype& dtype);

/// How many columns a sweep takes together: up to eight, as far as their factors and sums fit the registers.
Index sweep_width(SweepForm form, const Machine& machine, const Dtype& dtype);

}  // namespace weft
