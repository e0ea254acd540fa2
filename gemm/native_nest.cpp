#include "gemm/native_nest.hpp"

#include "gemm/native_prefetch.hpp"
#include "gemm/regime.hpp"
#include "model/blocking.hpp"

namespace weft {
namespace {

constexpr Index many = 900;        // rows that reuse B enough to repay packing it
constexpr Index shallow = 24;      // a k at which calling a tile costs as much as running it
constexpr Index strip_tiles = 7;   // in one call, then; odd, so that a packed strip's columns do not collide
constexpr Index ample_kc = 420;    // past this, C's share of the time is too small to matter
constexpr Index streamed_kc = 32;  // strided streams that the TLB and L1 can hold at once
constexpr Index tasks_per_thread = 4;  // so that a slow core holds nobody up for long

class NestChooser {
 public:
  NestChooser(const ProductLayout& layout, const Shape& part, TileForm form, const PlanRequest& request,
              const KernelTraits& kernel, const HostCaches& caches)
      : layout_(layout),
        whole_(layout.shape),
        part_(part),
        request_(request),
        kernel_(kernel),
        caches_(caches),
        bytes_(kernel.element_bytes),
        regime_(regime_of(layout, bytes_, caches)) {
    plan_.form = form;
  }

  NestPlan choose(Index threads) {
    plan_.pack = request_.pack.value_or(Packing{packs_a(), packs_b()});
    choose_tile();
    plan_.order = request_.order.value_or(default_order());
    plan_.block.kc = request_.kc ? *request_.kc : even_step(part_.k, deepest_kc(), dot() ? 16 : 1);
    plan_.forks = request_.forks ? *request_.forks : forks_for(threads);
    choose_blocks(threads);
    plan_.prefetch = choose_prefetch(plan_, regime_, layout_, kernel_, caches_);
    return plan_;
  }

 private:
  bool dot() const { return plan_.form == TileForm::dot; }
  Index depth() const { return std::clamp<Index>(part_.k, 1, plan_.block.kc); }

  /// Columns this far apart fall into the same few sets of a cache.
  bool collides(Index stride) const { return stride * bytes_ % 1024 == 0; }

  /// Vectors narrower than a line make an unpacked micro-panel take up to twice its size in a cache.
  bool wastes_lines() const { return kernel_.lanes * bytes_ < caches_.l1.line_bytes; }

  /// Whether a product that is nearly in L2 has no room for that, and the columns to repay packing A.
  bool crowds_l2() const {
    return wastes_lines() && part_.n * kernel_.parts >= 3 * few &&
           whole_.elements() * real(bytes_) > real(caches_.l2.bytes);
  }

  /// The inner operand is packed again for each trip of the outermost loop.
  Order default_order() const {
    if (request_.mc && request_.nc && plan_.pack.a) {
      const Index with_n = part_.m * ceil_div(part_.n, *request_.nc) + (plan_.pack.b ? part_.n : 0);
      const Index with_m = part_.m + (plan_.pack.b ? part_.n * ceil_div(part_.m, *request_.mc) : 0);
      if (2 * with_m < with_n) return Order::m;
    }
    // Going along C's rows, the hardware would prefetch past a part's last column, into another thread's.
    const bool along_rows = regime_ == Regime::cached && !plan_.pack.b && part_.n == whole_.n && !crowds_l2();
    return regime_ == Regime::tall || along_rows ? Order::m : Order::n;
  }

  /// Even tiles, so that no edge tile is too small to fill the pipelines.
  void choose_tile() {
    TileShape tile = dot() ? kernel_.dot_tile : kernel_.tile;
    if (dot()) {
      tile = {even_step(part_.m, tile.mr), even_step(part_.n, tile.nr)};
    } else if (!kernel_.only_own_panels) {
      // When A streams from L2, a squarer tile of as many accumulators needs less of it.
      const bool squarer = plan_.pack.b && kernel_.parts == 1 && part_.m >= many;
      const Index all =
          ceil_div(std::clamp<Index>(part_.m, 1, request_.mr.value_or(max_extent)), kernel_.lanes);
      const bool lower = leaves_a_sliver(all, kernel_.max_vectors, kernel_.tile.nr * kernel_.parts);
      const Index vectors = request_.mr ? std::min(all, kernel_.max_vectors)
                                        : even_step(all, squarer ? 3 : kernel_.max_vectors - (lower ? 1 : 0));
      const Index most = collides(layout_.b.across) ? std::min<Index>(kernel_.max_cols[vectors], 8)
                                                    : kernel_.max_cols[vectors];
      tile = {vectors * kernel_.lanes, even_step(part_.n, most)};
      if (whole_.k <= shallow && part_.m >= strip_tiles * tile.mr) tile.mr *= strip_tiles;
    }
    plan_.block.mr = request_.mr.value_or(tile.mr);
    plan_.block.nr = request_.nr.value_or(tile.nr);
  }

  bool packs_a() const {
    if (layout_.a.packed || layout_.converted || kernel_.only_own_panels) return true;
    if (dot()) return layout_.a.along != 1;
    if (layout_.a.across != 1) return true;
    if (regime_ == Regime::cached) return crowds_l2() || (part_.n > few && collides(layout_.a.along));
    if (regime_ == Regime::tall) return part_.n > few / 3 && collides(layout_.a.along);
    return regime_ == Regime::wide || regime_ == Regime::general;
  }

  bool packs_b() const {
    if (layout_.b.packed || layout_.converted || kernel_.only_own_panels) return true;
    if (dot()) return layout_.b.along != 1;
    if (part_.m <= few || regime_ == Regime::tall) return false;
    // A complex entry does four times the work, so packing one that must come from memory pays sooner.
    const bool far = whole_.n * whole_.k > caches_.last.bytes / 4 / bytes_;
    const Index enough = far ? many / (kernel_.parts * kernel_.parts) : many;
    if (layout_.b.along == 1) return part_.m >= enough && whole_.k > few && regime_ == Regime::general;
    return collides(layout_.b.along) || (regime_ == Regime::general && whole_.k > few);
  }

  Index deepest_kc() const {
    if (regime_ == Regime::deep) {
      const Index in_l1 = caches_.l1.bytes / 2 / (std::max<Index>(whole_.m + whole_.n, 1) * bytes_);
      return std::max<Index>(in_l1, dot() ? 64 * kernel_.lanes : 64);
    }
    const auto beside = [&](Index rows) {
      return std::max<Index>(
          caches_.l2.bytes / 2 / (round_up(std::max<Index>(rows, 1), kernel_.lanes) * bytes_), 16);
    };
    if (dot()) return beside(std::min({whole_.m, whole_.n, few}));
    if (regime_ == Regime::tall && layout_.a.across == 1) return whole_.k <= few ? few : streamed_kc;
    if (regime_ == Regime::wide) return layout_.b.along == 1 ? beside(whole_.m) : streamed_kc;
    // The model keeps a micro-panel in L1, but prefetching makes L2 near enough. More depth means fewer
    // passes over C.
    const TileShape tile{request_.mr.value_or(kernel_.tile.mr), request_.nr.value_or(kernel_.tile.nr)};
    const Index modelled = analytical_kc(tile, caches_.l1, bytes_);
    if (regime_ == Regime::cached && wastes_lines()) return modelled / 2 + 1;
    return std::max(modelled, std::min(3 * modelled, ample_kc));
  }

  void choose_blocks(Index threads) {
    Blocking& block = plan_.block;
    // Half of each cache is left to what streams through it, and to a sibling hardware thread.
    Index mc = analytical_rows(depth(), caches_.l2, bytes_) / 2;
    Index nc = std::min(analytical_rows(depth(), caches_.last, bytes_) / 2, Index{4096});
    if (regime_ == Regime::tall) {
      mc = plan_.pack.a && layout_.a.across != 1
               ? caches_.l1.bytes / 4 / (depth() * bytes_)
               : caches_.l2.bytes / 2 / (std::max<Index>(part_.n, 1) * bytes_);
    }
    // A loop that forks needs trips to deal.
    const Index tasks = request_.forks ? threads : threads * tasks_per_thread;
    if (plan_.forks.ic) mc = std::min(mc, round_up(ceil_div(part_.m, tasks), block.mr));
    if (plan_.forks.jc) nc = std::min(nc, round_up(ceil_div(part_.n, tasks), block.nr));
    block.mc = request_.mc ? *request_.mc : even_step(part_.m, mc, block.mr);
    block.nc = request_.nc ? *request_.nc : even_step(part_.n, nc, block.nr);
  }

  /// The outermost loop that has enough trips, so that the threads meet as seldom as they can.
  Forks forks_for(Index threads) const {
    if (threads == 1) return {};
    const bool by_rows = plan_.order == Order::m;
    const Index row_tiles = ceil_div(part_.m, plan_.block.mr);
    const Index col_tiles = ceil_div(part_.n, plan_.block.nr);
    if (row_tiles >= threads * tasks_per_thread) return {.ic = true};
    const bool ir =
        by_rows ? row_tiles >= std::min(threads, col_tiles) : col_tiles < std::min(threads, row_tiles);
    return {.jr = !ir, .ir = ir};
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

NestPlan choose_nest(const ProductLayout& layout, const Shape& part, TileForm form,
                     const PlanRequest& request, const KernelTraits& kernel, Index threads,
                     const HostCaches& caches) {
  return NestChooser(layout, part, form, request, kernel, caches).choose(threads);
}

NestPlan choose_packed_nest(const Shape& part, const PlanRequest& request, const KernelTraits& kernel,
                            Index threads, const std::optional<Shape>& whole) {
  const ProductLayout::Strides in_pieces{0, 0, true};
  const Shape shape = whole.value_or(part);
  return choose_nest({shape, in_pieces, in_pieces, {1, shape.m}}, part, TileForm::broadcast, request, kernel,
                     threads);
}

}  // namespace weft
