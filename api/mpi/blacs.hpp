// The calling program's BLACS and PBLAS: its process grids, and its handler of bad arguments.
#pragma once

#include <optional>
#include <string>

#include "distribution/mpi/ranks.hpp"

namespace weft::mpi {

struct BlacsGrid {
  GridShape shape;
  GridPosition own;
};

/// Nothing if this process is not in the context.
std::optional<BlacsGrid> blacs_grid(int context);

/// Collective the first time. They last as long as the context.
Ranks& ranks_of(int context, const BlacsGrid& grid);

/// Prints `why`, and calls PB_Cabort, which ends the job unless the program has replaced it. `position` is
/// the argument's, or 100 times that plus the descriptor's entry.
void report_bad_argument(int context, const char* routine, int position, const std::string& why);

}  // namespace weft::mpi
