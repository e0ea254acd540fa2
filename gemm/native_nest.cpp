#include "gemm/native_nest.hpp"

#include <cstdlib>

#include "model/blocking.hpp"
#include "model/footprint.hpp"

namespace weft {
namespace {

constexpr Index few = 48;                // rows or columns that reuse the other operand too little to repay packing it
constexpr Index many = 900;              // rows that reuse B enough to repay packing it
constexpr Index shallow = 24;  // a k at which calling a tile costs as much as running it
constexpr Index strip_tiles = 7;  // for one call, then; odd, so that a packed strip's columns do not collide
constexpr Index ample_kc = 420;  // past this, C's share of the time is too small to matter
constexpr Index streamed_kc = 32;        // strided streams that the TLB and L1 can hold at once
constexpr Index prefetch_bytes = 2048;   // along a stream: about the memory's latency times its bandwidth
constexpr Index tasks_per_thread = 4;    // so that a slow core holds nobody up for long

/// What limits a product, and so decides its loops.
enum class Regime {
  cached,    ///< everything is in L2 already
  tall,      ///< A streams past a narrow B
  wide,      ///< B streams past a flat A
  deep,      ///< both stream, into a small C
  general,   ///< BLIS's own case
};

class NestChooser {
 public:
  NestChooser(const ProductLayout& layout, const Shape& part, TileForm form, const PlanRequest& request,
              const KernelTraits& kernel, const HostCaches& caches)
      : layout_(layout), whole_(layout.shape), part_(part), request_(request), kernel_(kernel), caches_(caches),
        bytes_(kernel.element_bytes), regime_(classify()) {
    plan_.form = form;
  }

  NestPlan choose(Index threads) {
    plan_.pack = request_.pack.value_or(Packing{packs_a(), packs_b()});
    choose_tile();
    plan_.order = request_.order.value_or(regime_ == Regime::tall || (regime_ == Regime::cached && !plan_.pack.b) ? Order::m : Order::n);
    plan_.block.kc = request_.kc ? *request_.kc : even_step(part_.k, deepest_kc(), dot() ? 16 : 1);
    choose_blocks(threads);
    plan_.prefetch = prefetch();
    return plan_;
  }

 private:
  bool dot() const { return plan_.form == TileForm::dot; }
  Index depth() const { return std::clamp<Index>(part_.k, 1, plan_.block.kc); }

  Regime classify() const {
    // The less a product reuses, the sooner it has to wait for L2.
    const bool skinny = std::min({whole_.m, whole_.n, whole_.k}) < few;
    const Index near = whole_.n * whole_.k < 4 * few ? 4 * caches_.l1.bytes : (skinny ? 1 : 2) * caches_.l2.bytes;
    if (whole_.elements() * static_cast<double>(bytes_) <= static_cast<double>(near)) return Regime::cached;
    if (layout_.a.packed && layout_.b.packed) return Regime::general;
    if (whole_.n <= few) return whole_.m <= few ? Regime::deep : Regime::tall;
    return whole_.m <= few ? Regime::wide : Regime::general;
  }

  /// Columns this far apart fall into the same few sets of a cache.
  bool collides(Index stride) const { return stride * bytes_ % 1024 == 0; }

  /// Even tiles, so that no edge tile is too small to fill the pipelines.
  void choose_tile() {
    TileShape tile = dot() ? kernel_.dot_tile : kernel_.tile;
    if (dot()) {
      tile = {even_step(part_.m, tile.mr), even_step(part_.n, tile.nr)};
    } else if (!kernel_.only_own_panels) {
      // When A streams from L2, a squarer tile of as many accumulators needs less of it.
      const bool squarer = plan_.pack.b && kernel_.parts == 1 && part_.m >= many;
      const Index vectors = even_step(ceil_div(part_.m, kernel_.lanes), squarer ? 3 : kernel_.max_vectors);
      const Index most = collides(layout_.b.across) ? std::min<Index>(kernel_.max_cols[vectors], 8) : kernel_.max_cols[vectors];
      tile = {vectors * kernel_.lanes, even_step(part_.n, most)};
      if (whole_.k <= shallow && part_.m >= strip_tiles * tile.mr) tile.mr *= strip_tiles;
    }
    plan_.block.mr = request_.mr.value_or(tile.mr);
    plan_.block.nr = request_.nr.value_or(tile.nr);
  }

  bool packs_a() const {
    if (layout_.a.packed || kernel_.only_own_panels) return true;
    if (dot()) return layout_.a.along != 1;
    if (layout_.a.across != 1) return true;
    if (regime_ == Regime::cached) return part_.n > few && collides(layout_.a.along);
    return regime_ == Regime::wide || regime_ == Regime::general;
  }

  bool packs_b() const {
    if (layout_.b.packed || kernel_.only_own_panels) return true;
    if (dot()) return layout_.b.along != 1;
    if (part_.m <= few || regime_ == Regime::tall) return false;
    if (layout_.b.along == 1) return part_.m >= many && whole_.k > few && regime_ == Regime::general;
    return collides(layout_.b.along) || (regime_ == Regime::general && whole_.k > few);
  }

  Index deepest_kc() const {
    if (regime_ == Regime::deep) return std::max<Index>(caches_.l1.bytes / 2 / ((whole_.m + whole_.n) * bytes_), dot() ? 64 * kernel_.lanes : 64);
    const auto beside = [&](Index rows) { return std::max<Index>(caches_.l2.bytes / 2 / (round_up(std::max<Index>(rows, 1), kernel_.lanes) * bytes_), 16); };
    if (dot()) return beside(std::min({whole_.m, whole_.n, few}));
    if (regime_ == Regime::tall && layout_.a.across == 1) return streamed_kc;
    if (regime_ == Regime::wide) return layout_.b.along == 1 ? beside(whole_.m) : streamed_kc;
    // The model keeps a micro-panel in L1, but prefetching makes L2 near enough. More depth means fewer passes over C.
    const TileShape tile{request_.mr.value_or(kernel_.tile.mr), request_.nr.value_or(kernel_.tile.nr)};
    const Index modelled = analytical_kc(tile, caches_.l1, bytes_);
 // Vectors narrower than a line make an unpacked micro-panel take twice its size in L1.
 if (regime_ == Regime::cached && kernel_.lanes * bytes_ < caches_.l1.line_bytes) return modelled / 2 + 1;
 return std::max(modelled, std::min(3 * modelled, ample_kc));
  }

  void choose_blocks(Index threads) {
    Blocking& block = plan_.block;
    // Half of each cache is left to what streams through it, and to a sibling hardware thread.
    Index mc = analytical_rows(depth(), caches_.l2, bytes_) / 2;
    Index nc = std::min(analytical_rows(depth(), caches_.last, bytes_) / 2, Index{4096});
    if (regime_ == Regime::tall) {
      mc = plan_.pack.a ? caches_.l1.bytes / 4 / (depth() * bytes_) : caches_.l2.bytes / 2 / (std::max<Index>(part_.n, 1) * bytes_);
    }
    const bool forks_ic = threads > 1 && plan_.order == Order::n && part_.m >= threads * tasks_per_thread * block.mr;
    if (forks_ic) mc = std::min(mc, round_up(ceil_div(part_.m, round_up(std::max(ceil_div(part_.m, mc), threads * tasks_per_thread), threads)), block.mr));
    // A loop that is asked to fork needs trips to deal.
    const Forks asked = request_.forks.value_or(Forks{});
    if (asked.ic) mc = std::min(mc, round_up(ceil_div(part_.m, threads), block.mr));
    if (asked.jc) nc = std::min(nc, round_up(ceil_div(part_.n, threads), block.nr));
    block.mc = request_.mc ? *request_.mc : even_step(part_.m, mc, block.mr);
    block.nc = request_.nc ? *request_.nc : even_step(part_.n, nc, block.nr);
    const bool by_rows = threads > 1 && !forks_ic && part_.m > part_.n;
    plan_.forks = request_.forks.value_or(Forks{.ic = forks_ic, .jr = threads > 1 && !by_rows, .ir = by_rows});
  }

  Prefetch prefetch() const {
    if (regime_ == Regime::cached) return {};
    const Blocking& block = plan_.block;
    const Index ahead = prefetch_bytes / bytes_;
    if (dot()) {
      // The operand that streams wants its next micro-panel, and the other just a little more of its own.
      return {true, regime_ == Regime::tall ? block.mr * layout_.a.across : ahead / 2,
              regime_ == Regime::wide ? block.nr * layout_.b.across : ahead / 2, 0};
    }
    const Index height = std::min(block.mr, kernel_.tile.mr);
    const auto steps_ahead = [&](Index step) { return ceil_div(ahead, std::max<Index>(std::abs(step), 1)) * step; };
    const ProductLayout::Strides& b = layout_.b;
    // Columns that are tiny and touch make plain streams, and a narrow tile reads them best.
    const bool tight = regime_ == Regime::deep ? layout_.a.along == whole_.m : layout_.c.along == whole_.m && whole_.k < few;
    if (tight && 2 * whole_.m <= kernel_.lanes && (regime_ == Regime::deep || b.across <= whole_.k)) return {};
    Prefetch distance{.on = true, .b_pace = plan_.pack.b ? block.nr : b.along};
    if (plan_.pack.b) {
      distance.b = block.nr * depth();
    } else if (regime_ == Regime::deep) {
      distance.b = steps_ahead(b.along);
    } else if (regime_ == Regime::wide && b.across == 1) {
      distance.b = 4 * block.nr;
    } else if (regime_ == Regime::wide && b.along == 1 && depth() * bytes_ <= caches_.l1.line_bytes) {
 distance.b_columns = steps_ahead(block.nr * b.across);
} else if (regime_ == Regime::wide && b.along == 1 && b.across <= 2 * depth() && depth() <= few) {
      // Short columns that nearly touch are one stream.
      distance.b = steps_ahead(block.nr * b.across);
      distance.b_pace = ceil_div(block.nr * b.across, depth());
    }
    if (regime_ == Regime::deep && !plan_.pack.a) distance.a = steps_ahead(layout_.a.along);
    if (regime_ == Regime::tall && !plan_.pack.a) distance.a = 2 * height;
    if (depth() > few) return distance;
    // A shallow tile ends before its own C could arrive. If C is near, the hardware alone does better.
    const bool c_is_near = whole_.m * whole_.n * bytes_ <= caches_.last.bytes / 3;
    if (c_is_near && (distance.a | distance.b | distance.b_columns) == 0) return {};
    distance.c = regime_ == Regime::tall ? 2 * height : steps_ahead(block.nr * layout_.c.along);
    return distance;
  }

  const ProductLayout& layout_;
  const Shape& whole_;
  Shape part_;
  const PlanRequest& request_;
  const KernelTraits& kernel_;
  const HostCaches& caches_;
  Index bytes_;
  Regime regime_;
  NestPlan plan_;
};

}  // namespace

NestPlan choose_nest(const ProductLayout& layout, const Shape& part, TileForm form, const PlanRequest& request,
                     const KernelTraits& kernel, Index threads, const HostCaches& caches) {
  return NestChooser(layout, part, form, request, kernel, caches).choose(threads);
}

NestPlan choose_packed_nest(const Shape& shape, const PlanRequest& request, const KernelTraits& kernel, Index threads) {
  const ProductLayout::Strides in_pieces{0, 0, true};
  return choose_nest({shape, in_pieces, in_pieces, {1, shape.m}}, shape, TileForm::broadcast, request, kernel, threads);
}

}  // namespace weft
