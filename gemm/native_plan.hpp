// Chooses how the host multiplies: which way round, with which form of tile, and in which parts.
//
// Whatever decides the order of summation (the tile's form, the edge and the split of k) follows
// from the shape and the layout alone, never from the number of threads.
#pragma once

#include "gemm/host.hpp"
#include "gemm/traits.hpp"
#include "model/plan.hpp"

namespace weft {

/// About how many cycles one core needs: enough to tell how many threads are worth waking.
double estimated_cycles(const Shape& shape, const KernelTraits& kernel);

/// The most threads that would each have enough to do.
Index useful_threads(double cycles);

/// Fills in what `request` leaves open. Throws InputError if the kernel or the layout cannot do what it
/// fixes.
NativePlan choose_native_plan(const ProductLayout& layout, const PlanRequest& request,
                              const KernelTraits& kernel, Index threads,
                              const HostCaches& caches = host_caches());

/// Under this request, any block of the product's C gets the same bits, however it is cut out.
PlanRequest pinned_request(const ProductLayout& layout, const KernelTraits& kernel);

/// For when memory has run out: a plan for one thread that needs no more than `frugal_bytes`.
inline constexpr Index frugal_bytes = 32 << 10;
NativePlan frugal_plan(const ProductLayout& layout, const KernelTraits& kernel, std::optional<Index> kc = {});

/// One block of C for each thread, as square as whole vectors allow: each packs its own rows and columns.
Shape blocks_for(const Shape& shape, Index threads, const KernelTraits& kernel);

/// The largest of the parts that `split` cuts `shape` into. They start on cache lines where they can.
Shape largest_part(const Shape& split, const Shape& shape, Index element_bytes);

}  // namespace weft
