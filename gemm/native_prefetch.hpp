// Chooses how far ahead the tiles prefetch. Hardware follows only a few streams, within a page and not far
// ahead, so a product that is bound by memory runs at half the bandwidth without help.
#pragma once

#include "gemm/regime.hpp"
#include "model/plan.hpp"

namespace weft {

/// For a plan that is otherwise complete.
Prefetch choose_prefetch(const NestPlan& plan, Regime regime, const ProductLayout& layout,
                         const KernelTraits& kernel, const HostCaches& caches);

}  // namespace weft
