#include "gemm/native_plan.hpp"

#include <bit>
#include <limits>

#include "gemm/native_nest.hpp"
#include "gemm/regime.hpp"
#include "model/error.hpp"
#include "model/footprint.hpp"

namespace weft {
namespace {

// Rough costs, in cycles. They only rank a few very different ways of doing one product.
constexpr double fma_cycles = 0.5;  // for a vector
constexpr double fma_latency_cycles = 4;
constexpr double transpose_cycles = 3;       // to pack a vector across its strides
constexpr double line_cycles = 2.5;          // to wait for a vector that is not in cache
constexpr double edge_cycles = 1000;         // to plan and start the edge as a product of its own
constexpr double update_cycles = 1.5;        // to add a vector to C
constexpr double partial_update_cycles = 4;  // or part of one
constexpr double reduce_cycles = 9;          // to sum the lanes of a dot tile's entry
constexpr double cycles_per_thread = 12000;  // a fork and a join take about a third of this

constexpr Index roomy_side = 1200;
constexpr Index least_k_part = 2048;
constexpr Index most_k_parts = 64;
constexpr Index most_entries_for_k_split = Index{112} * 112;

double cost_of(const ProductLayout& layout, TileForm form, const KernelTraits& kernel,
               const HostCaches& caches) {
  const Index m = layout.shape.m;
  const Index n = layout.shape.n;
  const Index k = layout.shape.k;
  const double fma = fma_cycles * real(kernel.parts);
  const auto is_cached = [&](Index rows) {
    return real(rows) * real(k) * real(kernel.element_bytes) <= real(caches.l2.bytes);
  };
  const auto vectors = [&](Index rows) { return real(rows) * real(k) / real(kernel.lanes); };
  const auto packing = [&](Index rows) {
    // Rows too few for a vector are moved an element at a time.
    const double moves = std::max(vectors(rows) * transpose_cycles, real(std::min<Index>(rows, 4)) * real(k));
    return moves + (is_cached(rows) ? 0 : vectors(rows) * line_cycles);
  };
  const double c_vectors = real(ceil_div(m, kernel.lanes)) * real(n);
  const double buffering =
      layout.c.across == 1 ? 0
                           : 1.5 * transpose_cycles * (c_vectors + real(m) * real(ceil_div(n, kernel.lanes)));
  if (form == TileForm::dot) {
    // Its loads are whole vectors, and mostly straddle cache lines.
    const double products = 1.7 * fma * real(ceil_div(k, kernel.lanes)) + reduce_cycles;
    return real(m) * real(n) * products + buffering + (layout.a.along == 1 ? 0 : packing(m)) +
           (layout.b.along == 1 ? 0 : packing(n));
  }
  const double products =
      real(k) * std::max(fma * real(ceil_div(m, kernel.lanes)) * real(n), fma_latency_cycles);
  const bool b_straggles =
      layout.b.along != 1 && n > m && !is_cached(n);  // a few entries of each line at a time
  const double updates = c_vectors * (m < kernel.lanes ? partial_update_cycles : update_cycles);
  return products + updates + buffering + (layout.a.across == 1 ? 0 : packing(m)) +
         (b_straggles ? vectors(n) * line_cycles : 0);
}

struct Way {
  bool transposed;
  TileForm form;
  double cycles;
};

/// The cheapest that `request` allows.
Way cheapest_way(const ProductLayout& layout, const PlanRequest& request, const KernelTraits& kernel,
                 const HostCaches& caches) {
  Way best{false, TileForm::broadcast, std::numeric_limits<double>::infinity()};
  for (const bool transposed : {false, true}) {
    for (const TileForm form : {TileForm::broadcast, TileForm::dot}) {
      if (request.transposed.value_or(transposed) != transposed || request.form.value_or(form) != form)
        continue;
      const ProductLayout oriented = transposed ? layout.transposed() : layout;
      // Buffering also cuts a product into blocks that each pack for themselves, so it must clearly pay.
      const double cycles = cost_of(oriented, form, kernel, caches) * (oriented.c.across == 1 ? 1 : 1.04);
      if (cycles < best.cycles) best = {transposed, form, cycles};
    }
  }
  return best;
}

/// The edge's rows and way, if it has one. Only a cached B is worth reading twice.
EdgePlan choose_edge(const ProductLayout& layout, const Way& way, std::optional<Index> asked,
                     const KernelTraits& kernel, const HostCaches& caches) {
  const auto [m, n, k] = layout.shape;
  const Index rows = std::min(asked.value_or(m & (kernel.lanes - 1)), m);
  const double saving = fma_cycles * real(kernel.parts) * real(n) * real(k);
  const bool promising = way.form == TileForm::broadcast && layout.has_plain_c() && m > rows &&
                         2 * rows <= kernel.lanes && saving > way.cycles / 25 + edge_cycles &&
                         n * k * kernel.element_bytes <= caches.l2.bytes / 2;
  if (rows == 0 || !(asked || promising)) return {};
  ProductLayout edge = layout;
  edge.shape.m = rows;
  const Way own = cheapest_way(edge, {}, kernel, caches);
  // With so few rows, each load of B feeds too few multiply-adds to hide it.
  const double loads = 2 * real(n) * real(k) / real(kernel.lanes);
  if (!asked && std::max(own.cycles, loads) + edge_cycles + way.cycles / 50 > saving) return {};
  return {rows, own.transposed, {.block = {}, .forks = {}, .form = own.form}};
}

/// A C of few tiles cannot keep many cores busy, so a long k is cut instead.
Index parts_of_k(const Shape& shape) {
  if (round_up(shape.m, 16) * shape.n > most_entries_for_k_split || shape.k < 2 * least_k_part) return 1;
  return static_cast<Index>(
      std::bit_floor(static_cast<std::uint64_t>(std::min(shape.k / least_k_part, most_k_parts))));
}

Shape choose_split(const ProductLayout& layout, bool buffered, const PlanRequest& request,
                   const KernelTraits& kernel, Index threads, const HostCaches& caches) {
  const Shape& shape = layout.shape;
  if (const Index parts = parts_of_k(shape); parts > 1 && !request.kc && !request.forks) return {1, 1, parts};
  Shape split = threads > 1 && !request.forks ? blocks_for(shape, threads, kernel) : Shape{1, 1, 1};
  if (!buffered || shape.m == 0 || shape.n == 0) return split;
  // The copy of one block stays in L2, unless converting A and B again for each block would cost more.
  const bool roomy = layout.converted && std::min({shape.m, shape.n, shape.k}) > 4 * few;
  const Index entries = roomy ? roomy_side * roomy_side : caches.l2.bytes / 2 / kernel.element_bytes;
  split.n = round_up(ceil_div(shape.n, ceil_div(entries, std::min<Index>(shape.m, roomy ? roomy_side : 256))),
                     split.n);
  split.m = round_up(ceil_div(shape.m, ceil_div(entries, ceil_div(shape.n, split.n))), split.m);
  return split;
}

/// The loops see the copy of C, which is in cache.
ProductLayout as_buffered(ProductLayout layout, bool buffered) {
  if (buffered) layout.c = {1, 0};
  return layout;
}

void check(const NativePlan& plan, const ProductLayout& layout, const KernelTraits& kernel) {
  const NestPlan& nest = plan.nest;
  const bool dot = nest.form == TileForm::dot;
  if (kernel.only_own_panels && (dot || nest.pack != Packing{} || plan.edge.rows > 0)) {
    throw InputError(
        "this kernel takes only packed operands and broadcast tiles; leave pack, form and edge out of "
        "--plan");
  }
  if (layout.converted && (nest.pack != Packing{} || !plan.buffered || plan.edge.rows > 0)) {
    throw InputError(
        "half precision is always packed and buffered; leave pack, buffered and edge out of --plan");
  }
  const bool a_needs_packing = (dot ? layout.a.along : layout.a.across) != 1;
  const bool b_needs_packing = dot && layout.b.along != 1;
  if ((a_needs_packing && !nest.pack.a) || (b_needs_packing && !nest.pack.b)) {
    throw InputError(
        "--plan pack leaves an operand in place that is not contiguous along the tile's vectors; use "
        "pack=a+b");
  }
}

}  // namespace

double estimated_cycles(const Shape& shape, const KernelTraits& kernel) {
  const double vectors = shape.elements() / real(kernel.lanes);
  return shape.multiply_adds() / real(kernel.lanes) * fma_cycles * real(kernel.parts * kernel.slowness) +
         vectors;
}

Index useful_threads(double cycles) {
  return static_cast<Index>(std::clamp(cycles / cycles_per_thread, 1.0, real(max_threads)));
}

Shape largest_part(const Shape& split, const Shape& shape, Index element_bytes) {
  const auto part = [](Index extent, Index parts, Index unit) {
    return parts == 1 ? extent : std::min(extent, round_up(ceil_div(extent, parts), unit));
  };
  const Index line = buffer_alignment / element_bytes;
  return {part(shape.m, split.m, line), part(shape.n, split.n, 1), part(shape.k, split.k, line)};
}

Shape blocks_for(const Shape& shape, Index threads, const KernelTraits& kernel) {
  Shape best{1, threads, 1};
  double least = std::numeric_limits<double>::infinity();
  for (Index rows = 1; rows <= threads; ++rows) {
    const Shape split{rows, threads / rows, 1};
    const Shape part = largest_part(split, shape, kernel.element_bytes);
    const double vectors = real(ceil_div(part.m, kernel.lanes));
    // Threads that share columns also share the cache lines at their border.
    const double border = rows > 1 ? 300 / real(std::max<Index>(shape.k, 1)) : 0;
    const double cost = (vectors * fma_cycles * real(kernel.parts) + border) * real(part.n) +
                        transpose_cycles * (vectors + real(part.n) / real(kernel.lanes));
    if (cost < least) best = split;
    least = std::min(least, cost);
  }
  // Blocks this large can be halved for nothing, and then a slow core holds nobody up for long.
  constexpr Index ample_side = 1500;
  if (shape.m / best.m >= ample_side && shape.n / best.n >= ample_side) return {2 * best.m, 2 * best.n, 1};
  return best;
}

PlanRequest pinned_request(const ProductLayout& layout, const KernelTraits& kernel) {
  const ProductLayout oriented = layout.lies_by_rows() ? layout.transposed() : layout;
  try {
    return {.kc = choose_nest(oriented, oriented.shape, TileForm::broadcast, {}, kernel, 1).block.kc};
  } catch (const std::bad_alloc&) {
    return {.kc = max_extent};  // there was no memory to find the caches' sizes, and any kc pins
  }
}

NativePlan frugal_plan(const ProductLayout& layout, const KernelTraits& kernel, std::optional<Index> kc) {
  const Index mr = kernel.lanes;
  const Index nr = kernel.max_cols[1];
  NativePlan plan;
  plan.nest.pack.b = layout.converted || layout.b.packed;
  plan.buffered = layout.converted;
  if (plan.buffered) plan.split = {ceil_div(layout.shape.m, mr), ceil_div(layout.shape.n, nr), 1};
  const Index room = plan.nest.pack.b ? (frugal_bytes - 2048) / (mr + nr) : frugal_bytes / mr;
  const Index deepest = room / kernel.element_bytes;
  plan.nest.block = {mr, nr, std::min(kc.value_or(deepest), deepest), mr, plan.nest.pack.b ? nr : max_extent};
  return plan;
}

NativePlan choose_native_plan(const ProductLayout& layout, const PlanRequest& request,
                              const KernelTraits& kernel, Index threads, const HostCaches& caches) {
  // An explicit kc pins the order of summation: no dot tile, no edge and no split of k, unless they are
  // named.
  const bool steered = request.kc || request.mr || request.nr || request.pack || kernel.only_own_panels;
  const Way way = steered ? Way{request.transposed.value_or(layout.lies_by_rows()),
                                request.form.value_or(TileForm::broadcast), 0}
                          : cheapest_way(layout, request, kernel, caches);
  const ProductLayout oriented = way.transposed ? layout.transposed() : layout;
  NativePlan plan;
  plan.transposed = way.transposed;
  plan.buffered = request.buffered.value_or(!oriented.has_plain_c());
  plan.split = request.split ? *request.split
                             : choose_split(oriented, plan.buffered, request, kernel, threads, caches);
  if (request.edge || (!steered && plan.split.k == 1))
    plan.edge = choose_edge(oriented, way, request.edge, kernel, caches);

  Shape part = largest_part(plan.split, oriented.shape, kernel.element_bytes);
  const Index team = plan.split == Shape{1, 1, 1} ? threads : 1;
  part.m = std::min(part.m, oriented.shape.m - plan.edge.rows);
  plan.nest =
      choose_nest(as_buffered(oriented, plan.buffered), part, way.form, request, kernel, team, caches);
  if (EdgePlan& edge = plan.edge; edge.rows > 0) {
    ProductLayout rows = oriented;
    rows.shape.m = edge.rows;
    const Shape edge_part{edge.rows, part.n, rows.shape.k};
    edge.nest = edge.transposed ? choose_nest(as_buffered(rows.transposed(), true), edge_part.transposed(),
                                              edge.nest.form, {}, kernel, 1, caches)
                                : choose_nest(rows, edge_part, edge.nest.form, {}, kernel, 1, caches);
  }
  check(plan, oriented, kernel);
  return plan;
}

}  // namespace weft
