#include "gemm/native_plan.hpp"

#include <bit>
#include <limits>

#include "gemm/native_nest.hpp"
#include "model/error.hpp"
#include "model/footprint.hpp"

namespace weft {
namespace {

// Rough costs, in cycles. They only rank a few very different ways of doing one product.
constexpr double fma_cycles = 0.5;           // for a vector
constexpr double fma_latency_cycles = 4;
constexpr double transpose_cycles = 3;       // to pack a vector across its strides
constexpr double line_cycles = 5;            // to wait for a vector that is not in cache
constexpr double merge_cycles = 1.5;         // to add a buffered entry to C
constexpr double reduce_cycles = 6;          // to sum the lanes of a dot tile's entry
constexpr double cycles_per_thread = 10000;  // a fork and a join take about a third of this

constexpr Index least_k_part = 2048;
constexpr Index most_k_parts = 64;
constexpr Index most_entries_for_k_split = Index{128} * 128;

double real(Index value) { return static_cast<double>(value); }

double cost_of(const ProductLayout& layout, TileForm form, const KernelTraits& kernel, const HostCaches& caches) {
  const auto [m, n, k] = layout.shape;
  const double fma = fma_cycles * real(kernel.parts);
  const auto is_cached = [&](Index rows) { return real(rows) * real(k) * real(kernel.element_bytes) <= real(caches.l2.bytes); };
  const auto vectors = [&](Index rows) { return real(rows) * real(k) / real(kernel.lanes); };
  const auto packing = [&](Index rows) {
    // Rows too few for a vector are moved an element at a time.
    const double moves = std::max(vectors(rows) * transpose_cycles, real(std::min<Index>(rows, 4)) * real(k));
    return moves + (is_cached(rows) ? 0 : vectors(rows) * line_cycles);
  };
  const double merging = layout.c.across == 1 ? 0 : merge_cycles * real(m) * real(n);
  if (form == TileForm::dot) {
    // Its loads are whole vectors, and mostly straddle cache lines.
    const double products = 1.7 * fma * real(ceil_div(k, kernel.lanes)) + reduce_cycles;
    return real(m) * real(n) * products + merging + (layout.a.along == 1 ? 0 : packing(m)) + (layout.b.along == 1 ? 0 : packing(n));
  }
  const double products = real(k) * std::max(fma * real(ceil_div(m, kernel.lanes)) * real(n), fma_latency_cycles);
  const bool b_straggles = layout.b.along != 1 && n > m && !is_cached(n);  // a few entries of each line at a time
  return products + merging + (layout.a.across == 1 ? 0 : packing(m)) + (b_straggles ? vectors(n) * line_cycles / 2 : 0);
}

/// An explicit kc pins the order of summation: no dot tile, no buffer and no split of k, unless they are named.
void choose_way(const ProductLayout& layout, const PlanRequest& request, const KernelTraits& kernel,
                const HostCaches& caches, NativePlan& plan) {
  plan.transposed = request.transposed.value_or(layout.c.across != 1 && layout.c.along == 1);
  plan.nest.form = request.form.value_or(TileForm::broadcast);
  if (request.kc || request.mr || request.nr || request.pack || kernel.only_own_panels) return;
  double least = std::numeric_limits<double>::infinity();
  for (const bool transposed : {false, true}) {
    for (const TileForm form : {TileForm::broadcast, TileForm::dot}) {
      if (request.transposed.value_or(transposed) != transposed || request.form.value_or(form) != form) continue;
      const double cost = cost_of(transposed ? layout.transposed() : layout, form, kernel, caches);
      if (cost >= least) continue;
      least = cost;
      plan.transposed = transposed;
      plan.nest.form = form;
    }
  }
}

/// A C of few tiles cannot keep many cores busy, so a long k is cut instead.
Index parts_of_k(const Shape& shape) {
  if (shape.m * shape.n > most_entries_for_k_split || shape.k < 2 * least_k_part) return 1;
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::min(shape.k / least_k_part, most_k_parts))));
}

/// One block of C for each thread, as square as whole vectors allow: each packs its own rows and columns.
Shape blocks_for(const Shape& shape, Index threads, const KernelTraits& kernel) {
  Shape best{1, threads, 1};
  double least = std::numeric_limits<double>::infinity();
  for (Index rows = 1; rows <= threads; ++rows) {
    const Shape split{rows, threads / rows, 1};
    const Shape part = largest_part(split, shape, kernel.element_bytes);
    const double vectors = real(ceil_div(part.m, kernel.lanes));
    // Threads that share columns also share the cache lines at their border.
    const double border = rows > 1 ? 100 / real(std::max<Index>(shape.k, 1)) : 0;
    const double cost = (vectors * fma_cycles * real(kernel.parts) + border) * real(part.n) +
                        transpose_cycles * (vectors + real(part.n) / real(kernel.lanes));
    if (cost < least) best = split;
    least = std::min(least, cost);
  }
  return best;
}

void check(const NativePlan& plan, const ProductLayout& layout, const KernelTraits& kernel) {
  const NestPlan& nest = plan.nest;
  const bool dot = nest.form == TileForm::dot;
  if (kernel.only_own_panels && (dot || nest.pack != Packing{})) {
    throw InputError("this kernel takes only packed operands and broadcast tiles; leave pack and form out of --plan");
  }
  const bool a_needs_packing = (dot ? layout.a.along : layout.a.across) != 1;
  const bool b_needs_packing = dot && layout.b.along != 1;
  if ((a_needs_packing && !nest.pack.a) || (b_needs_packing && !nest.pack.b)) {
    throw InputError("--plan pack leaves an operand in place that is not contiguous along the tile's vectors; use pack=a+b");
  }
  if (plan.split.k > 1 && !plan.buffered) throw InputError("--plan split cuts k, which needs buffered=yes");
}

}  // namespace

double estimated_cycles(const Shape& shape, const KernelTraits& kernel) {
  const double vectors = shape.elements() / real(kernel.lanes);
  return shape.multiply_adds() / real(kernel.lanes) * fma_cycles * real(kernel.parts) + vectors;
}

Index useful_threads(double cycles) { return static_cast<Index>(std::clamp(cycles / cycles_per_thread, 1.0, real(max_threads))); }

Shape largest_part(const Shape& split, const Shape& shape, Index element_bytes) {
  const auto part = [](Index extent, Index parts, Index unit) {
    return parts == 1 ? extent : std::min(extent, round_up(ceil_div(extent, parts), unit));
  };
  const Index line = buffer_alignment / element_bytes;
  return {part(shape.m, split.m, line), part(shape.n, split.n, 1), part(shape.k, split.k, line)};
}

NativePlan choose_native_plan(const ProductLayout& layout, const PlanRequest& request, const KernelTraits& kernel,
                              Index threads, const HostCaches& caches) {
  NativePlan plan;
  choose_way(layout, request, kernel, caches, plan);
  const ProductLayout oriented = plan.transposed ? layout.transposed() : layout;
  const Shape& shape = oriented.shape;
  const bool free = !request.kc && !request.forks && request.buffered.value_or(true);
  plan.split.k = request.split ? request.split->k : free ? parts_of_k(shape) : 1;
  plan.buffered = request.buffered.value_or(plan.split.k > 1 || (!request.kc && oriented.c.across != 1));

  // In a long product the threads share packed blocks and take tasks as they come free. In a short one,
  // meeting so often would cost more than each packing for itself.
  const bool long_product = std::min({shape.m, shape.n, shape.k}) >= 600 && shape.m >= 4 * threads * kernel.tile.mr;
  if (request.split) {
    plan.split = *request.split;
  } else if (plan.split.k == 1) {
    if (threads > 1 && !request.forks && !long_product) plan.split = blocks_for(shape, threads, kernel);
    if (plan.buffered) {
      // The sums of one block stay in L2.
      const Index entries = caches.l2.bytes / 2 / kernel.element_bytes;
      plan.split.n = std::max(plan.split.n, ceil_div(shape.n, entries / std::clamp<Index>(shape.m, 1, 256)));
      const Index cols = std::max<Index>(ceil_div(shape.n, plan.split.n), 1);
      plan.split.m = round_up(std::max<Index>(ceil_div(shape.m, std::max<Index>(entries / cols, 1)), 1), plan.split.m);
    }
  }
  const Index team = plan.split == Shape{1, 1, 1} ? threads : 1;
  plan.nest = choose_nest(oriented, largest_part(plan.split, shape, kernel.element_bytes), plan.nest.form, request, kernel, team, caches);
  check(plan, oriented, kernel);
  return plan;
}

}  // namespace weft
