// Chooses the five loops' plan on the host: the blocking, what to pack and how far to prefetch.
//
// kc decides the order of summation, so it follows from the shape and the layout, never from the threads.
#pragma once

#include "gemm/host.hpp"
#include "gemm/traits.hpp"
#include "model/plan.hpp"

namespace weft {

/// Fills in what `request` leaves open. `part` is the largest piece of the product that one nest gets, and
/// `threads` how many work on it.
NestPlan choose_nest(const ProductLayout& layout, const Shape& part, TileForm form,
                     const PlanRequest& request, const KernelTraits& kernel, Index threads,
                     const HostCaches& caches = host_caches());

/// The same, for operands that must both be packed. `part` is one of the blocks of `whole`, if that is given.
NestPlan choose_packed_nest(const Shape& part, const PlanRequest& request, const KernelTraits& kernel,
                            Index threads, const std::optional<Shape>& whole = {});

}  // namespace weft
