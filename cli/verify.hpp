// An independent check of a product, in time proportional to the size of its matrices.
//
// A random vector screens every row: C·x against alpha·A·(B·x) + beta·C₀·x, in double precision. Summed over
// a row, the classical error bound is too loose to judge by, so the screen only ranks the rows. The worst are
// recomputed, and each of their entries is held to the bound. A right product therefore always passes, and a
// wrong row is found whenever it stands out from the rounding noise of the others.
//
// Only vectors pass between MPI ranks, and long ones are taken a part at a time, so its memory is bounded.
#pragma once

#include <optional>
#include <string>

#include "cli/job.hpp"
#include "cli/share.hpp"

namespace weft::cli {

/// One process's shares of c = alpha·a·b + beta·c_before. Each must be contiguous along one axis.
template <class T>
struct Claim {
  Accumulator<T> alpha;
  Share<const T> a;
  Share<const T> b;
  Accumulator<T> beta;
  Share<const T> c_before;  ///< read only if beta is not zero
  Share<const T> c;
};

/// Collective. Describes a wrong entry of C, if there is one. No term met more than `depth` roundings in its
/// sum.
template <class T>
std::optional<std::string> find_fault(const Claim<T>& claim, Index depth, const Job& job = Job::alone());

}  // namespace weft::cli
