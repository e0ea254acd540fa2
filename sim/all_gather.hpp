// The schedules of the all-gathers in which members read from each other.
#pragma once

#include <vector>

#include "model/plan.hpp"

namespace weft::sim {

/// One member's part in one round. Members count from 0, and pieces go by their owners.
struct Round {
  Index source;       ///< whom it reads from
  Index reader;       ///< who reads from it
  Index first_piece;  ///< it reads this piece and the following ones, wrapping round
  Index pieces;
};

/// A ring passes one piece on in each of size − 1 rounds. Recursive doubling exchanges all that two members
/// hold in each of log₂ size rounds; if size is no power of two, it becomes Bruck's variant.
std::vector<Round> all_gather_rounds(Collective collective, Index size, Index own);

}  // namespace weft::sim
