// A planned product on MPI ranks.
#pragma once

#include "distribution/mpi/ranks.hpp"
#include "distribution/planner.hpp"
#include "gemm/kernel.hpp"

namespace weft {

/// Collective. `shares` are this rank's, of a product of `shape`. A failure ends the job.
template <class T>
void multiply_on_ranks(Ranks& ranks, const Candidate& candidate, const PlanRequest& request,
                       const Kernel<T>& kernel, const Shape& shape, const Product<T>& shares, Index threads);

}  // namespace weft
