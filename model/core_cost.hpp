// What a step costs one core whose operands are all in its L1: an instruction count against its pipelines.
#pragma once

#include "model/machine.hpp"
#include "model/work.hpp"

namespace weft {

struct CoreCost {
  double cycles = 0;
  double l1_bytes = 0;  ///< loaded and stored
};

CoreCost core_cost(const TileWork& work, const CoreSpec& core, const Dtype& dtype);
CoreCost core_cost(const PackWork& work, const CoreSpec& core, const Dtype& dtype);
CoreCost core_cost(const ScaleWork& work, const CoreSpec& core, const Dtype& dtype);

}  // namespace weft
