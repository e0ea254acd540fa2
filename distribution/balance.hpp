// Arranges unequal nodes on a logical grid, and gives its rows, columns and layers shares to match.
//
// After Beaumont, Boudet, Rastello and Robert: a node at (i, j) does rᵢ·cⱼ of the work, which must not pass
// its speed, and the aim is the largest (Σ rᵢ)(Σ cⱼ). That is NP-complete. It is solved exactly for up to 9
// nodes, and by a search that always ends alike for more.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/machine.hpp"

namespace weft {

struct Balance {
  std::vector<Index> ranks;                   ///< the machine's node at each place of the logical grid
  std::array<std::vector<double>, 3> shares;  ///< of the rows, the columns and the layers; each sums to 1
  double speed = 0;                           ///< of the whole; the sum of the nodes' if none ever waits
};

Balance balance(std::span<const double> speeds, const GridShape& grid, Index layers = 1);

}  // namespace weft
