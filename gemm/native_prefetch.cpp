#include "gemm/native_prefetch.hpp"

#include <cstdlib>

namespace weft {
namespace {

constexpr Index stream_bytes = 2048;  // about the memory's latency times its bandwidth

/// The whole number of `step`s that reaches far enough along a stream.
Index steps_ahead(Index step, Index element_bytes) {
  return ceil_div(stream_bytes / element_bytes, std::max<Index>(std::abs(step), 1)) * step;
}

/// Columns that are tiny and touch make plain streams, and a narrow tile reads them best.
bool is_tight(Regime regime, const ProductLayout& layout, Index lanes) {
  const auto [m, n, k] = layout.shape;
  if (2 * m > lanes) return false;
  return regime == Regime::deep ? layout.a.along == m
                                : layout.c.along == m && k < few && layout.b.across <= k;
}

Prefetch for_b(const NestPlan& plan, Regime regime, const ProductLayout::Strides& b, Index depth, Index bytes,
               Index line_bytes) {
  const Index nr = plan.block.nr;
  if (plan.pack.b) return {.on = true, .b = nr * depth, .b_pace = nr};  // the next micro-panel
  if (regime == Regime::deep) return {.on = true, .b = steps_ahead(b.along, bytes), .b_pace = b.along};
  if (regime == Regime::wide && b.across == 1) return {.on = true, .b = 4 * nr, .b_pace = b.along};
  if (regime == Regime::wide && b.along == 1 && depth <= few) {
    const Index next_tiles = steps_ahead(nr * b.across, bytes);
    if (depth * bytes <= line_bytes) return {.on = true, .b_columns = next_tiles};
    // Short columns that nearly touch are one stream.
    if (b.across <= 2 * depth) return {.on = true, .b = next_tiles, .b_pace = ceil_div(nr * b.across, depth)};
  }
  return {.on = true};
}

}  // namespace

Prefetch choose_prefetch(const NestPlan& plan, Regime regime, const ProductLayout& layout,
                         const KernelTraits& kernel, const HostCaches& caches) {
  if (regime == Regime::cached) return {};
  const Blocking& block = plan.block;
  const Index bytes = kernel.element_bytes;
  if (plan.form == TileForm::dot) {
    // The operand that streams wants its next micro-panel, and the other just a little more of its own.
    const Index little = stream_bytes / 2 / bytes;
    return {.on = true,
            .a = regime == Regime::tall ? block.mr * layout.a.across : little,
            .b = regime == Regime::wide ? block.nr * layout.b.across : little};
  }
  if (is_tight(regime, layout, kernel.lanes)) return {};
  const Index depth = std::clamp<Index>(layout.shape.k, 1, block.kc);
  const Index two_tiles_down = 2 * std::min(block.mr, kernel.tile.mr);
  Prefetch ahead = for_b(plan, regime, layout.b, depth, bytes, caches.l1.line_bytes);
  if (regime == Regime::deep && !plan.pack.a) ahead.a = steps_ahead(layout.a.along, bytes);
  if (regime == Regime::tall && !plan.pack.a) ahead.a = two_tiles_down;
  if (depth > few) return ahead;

  // A shallow tile ends before its own C could arrive. If C is near, the hardware alone does better.
  const bool c_is_near = layout.shape.m * layout.shape.n <= caches.last.bytes / 3 / bytes;
  if (c_is_near && ahead == Prefetch{.on = true}) return {};
  ahead.c = regime == Regime::tall ? two_tiles_down : steps_ahead(block.nr * layout.c.along, bytes);
  return ahead;
}

}  // namespace weft
