#include "distribution/planner.hpp"

#include <cmath>
#include <limits>

#include "gemm/native_nest.hpp"
#include "model/error.hpp"
#include "model/footprint.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

/// The largest share that any node has, counted as at least 1 × 1.
Shape largest_share(const GridShape& grid, const Shape& shape) {
  return {std::max<Index>(ceil_div(shape.m, grid.rows), 1), std::max<Index>(ceil_div(shape.n, grid.cols), 1),
          shape.k};
}

/// The kc nearest to `wanted` that divides a panel which the user has fixed.
Index kc_within_panel(Index wanted, Index k, const PlanRequest& request) {
  if (request.kc || request.panel.value_or(k) >= k) return wanted;
  const auto distance = [&](Index kc) {
    return std::abs(std::log(static_cast<double>(kc) / static_cast<double>(wanted)));
  };
  Index best = 1;
  for (Index small = 1; small * small <= *request.panel; ++small) {
    if (*request.panel % small != 0) continue;
    for (const Index kc : {small, *request.panel / small}) best = distance(kc) < distance(best) ? kc : best;
  }
  return best;
}

void check_request(const PlanRequest& request) {
  if (request.pack || request.form || request.transposed || request.buffered || request.split ||
      request.edge) {
    throw InputError(
        "--plan pack, form, transposed, split, buffered and edge are for 'weft run' without --grid; leave "
        "them out");
  }
}

/// A panel that cut a kc block would change the order of summation.
void check_panel(const Plan& plan, Index k) {
  const Index kc = plan.nest.block.kc;
  if (plan.panel % kc != 0 && plan.panel < k) {
    throw InputError("--plan panel={} is not a multiple of kc={}; use panel={}", plan.panel, kc,
                     round_up(plan.panel, kc));
  }
}

class MachinePlanner {
 public:
  MachinePlanner(const Machine& machine, const Dtype& dtype, const Shape& shape, const PlanRequest& request)
      : machine_(machine),
        request_(request),
        share_(largest_share(machine.grid, shape)),
        element_bytes_(dtype.bytes()),
        room_(machine.local.bytes) {
    const Placement& place = request.placement;
    const Index a_share = share_.m * ceil_div(shape.k, machine.grid.cols);
    const Index b_share = ceil_div(shape.k, machine.grid.rows) * share_.n;
    home_bytes_ = element_bytes_ * ((place.a_is_local ? a_share : 0) + (place.b_is_local ? b_share : 0) +
                                    (place.c_is_local ? share_.m * share_.n : 0));
    const TileShape preferred = default_tile(dtype);
    tile_ = {request.mr.value_or(preferred.mr), request.nr.value_or(preferred.nr)};
    const Index deepest = deepest_kc(tile_);
    const Index k_unit = std::clamp<Index>(machine.core.matrix_side, 1, deepest);
    const Index modelled_kc = even_step(shape.k, deepest, k_unit);
    kc_ = kc_within_panel(request.kc.value_or(modelled_kc), shape.k, request);
    panel_ = request.panel.value_or(whole_units(modelled_kc, kc_));
    lookahead_ = request.lookahead.value_or(1);
  }

  Plan plan() {
    // A cache takes whatever plan is fixed, and misses.
    while (machine_.local.is_cache() && home_bytes_ < machine_.local.bytes && !fits(tile_.mr, tile_.nr) &&
           room_ < machine_.dram.bytes / machine_.grid.nodes())
      room_ *= 2;
    leave_room_for_c();
    while (!fits(1, 1) && most_block_rows_ > 1) most_block_rows_ /= 2;
    if (!fits(1, 1) && !request_.lookahead) lookahead_ = 0;
    if (!fits(1, 1)) refuse(with_tile(1, 1));
    check_l1();
    return least_traffic();
  }

 private:
  Index deepest_kc(const TileShape& tile) const {
    const LayerSpec& l1 = machine_.l1;
    return l1.is_cache() ? analytical_kc(tile, l1, element_bytes_)
                         : scratchpad_kc(tile, l1.bytes, element_bytes_);
  }

  /// No larger than a node's share has room for on every core, or than L1 can feed to a useful depth.
  TileShape default_tile(const Dtype& dtype) const {
    const Index useful_kc = std::min(std::max<Index>(machine_.core.matrix_side, 32), share_.k);
    const TileShape tile = register_tile(machine_.core, dtype, [&](const TileShape& grown) {
      return grown.mr / 2 < share_.m && grown.nr / 2 < share_.n && deepest_kc(grown) >= useful_kc &&
             ceil_div(share_.m, grown.mr) * ceil_div(share_.n, grown.nr) >= machine_.cores_per_node;
    });
    return {std::min(tile.mr, share_.m), std::min(tile.nr, share_.n)};
  }

  Plan with_tile(Index tile_m, Index tile_n) const {
    Plan plan{.grid = machine_.grid,
              .nest = {},
              .panel = panel_,
              .lookahead = lookahead_,
              .tile_m = std::min(request_.tile_m.value_or(tile_m), share_.m),
              .tile_n = std::min(request_.tile_n.value_or(tile_n), share_.n),
              .collective = request_.collective.value_or(machine_.noc.multicast ? Collective::multicast
                                                                                : Collective::ring),
              .placement = request_.placement};
    const Index rows = std::min(most_block_rows_, analytical_rows(std::clamp<Index>(share_.k, 1, kc_),
                                                                  machine_.local, element_bytes_));
    // A loop that is asked to fork needs a trip for each core.
    const auto step = [&](Index extent, Index unit, bool forked) {
      return even_step(
          extent, forked ? std::min(rows, round_up(ceil_div(extent, machine_.cores_per_node), unit)) : rows,
          unit);
    };
    const Forks asked = request_.forks.value_or(Forks{});
    plan.nest.block = {tile_.mr, tile_.nr, kc_, request_.mc.value_or(step(plan.tile_m, tile_.mr, asked.ic)),
                       request_.nc.value_or(step(plan.tile_n, tile_.nr, asked.jc))};
    plan.nest.order = request_.order.value_or(Order::n);
    plan.nest.forks = request_.forks.value_or(default_forks(plan));
    return plan;
  }

  /// The outer of the two inner loops makes the coarser tasks, if it has enough of them.
  Forks default_forks(const Plan& plan) const {
    const Blocking& block = plan.nest.block;
    const Index jr_trips = ceil_div(std::min(block.nc, plan.tile_n), block.nr);
    const Index ir_trips = ceil_div(std::min(block.mc, plan.tile_m), block.mr);
    const Index enough = machine_.cores_per_node;
    if (std::max(jr_trips, ir_trips) < enough) return {.jr = true, .ir = true};
    const bool jr = plan.nest.order == Order::n ? jr_trips >= enough : ir_trips < enough;
    return {.jr = jr, .ir = !jr};
  }

  /// A C that is local already needs no tile beside it.
  Footprint footprint_of(const Plan& plan) const {
    Footprint need = footprint(plan, share_.k, machine_.cores_per_node, element_bytes_);
    if (plan.placement.c_is_local) need.c_tile = buffer_alignment;
    return need;
  }

  bool fits(Index tile_m, Index tile_n) const {
    return footprint_of(with_tile(tile_m, tile_n)).total() + home_bytes_ <= room_;
  }

  void check_l1() const {
    const TileShape tile{std::min(tile_.mr, share_.m), std::min(tile_.nr, share_.n)};
    const Index depth = std::min(kc_, share_.k);
    const Index need = scratchpad_bytes_needed(tile, depth, element_bytes_);
    if (machine_.l1.is_cache() || need <= machine_.l1.bytes) return;
    throw InputError(
        "the plan does not fit a scratchpad L1: two pairs of micro-panels {} deep and a {}x{} tile take {} "
        "B, "
        "but l1.size is {} B; lower kc, mr or nr, or raise l1.size",
        depth, tile.mr, tile.nr, need, machine_.l1.bytes);
  }

  /// Thins the panels until they leave room for a tile of C as wide as they are deep.
  void leave_room_for_c() {
    while (!request_.panel && !fits(panel_, panel_)) {
      if (panel_ > kc_) {
        panel_ = whole_units(panel_ / 2, kc_);
      } else if (!request_.kc && kc_ > 1) {
        panel_ = kc_ = kc_ / 2;
      } else {
        return;
      }
    }
  }

  /// The widest tile of `tile_m` rows that fits, or 0.
  Index widest(Index tile_m) const {
    Index low = 0;
    for (Index high = share_.n; low < high;) {
      const Index middle = (low + high + 1) / 2;
      if (fits(tile_m, middle)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /// A is read from DRAM once for each column of tiles, and B once for each row.
  Plan least_traffic() const {
    Plan best = with_tile(1, 1);
    Index least = std::numeric_limits<Index>::max();
    for (Index trips = 1;; trips += std::max<Index>(trips / 16, 1)) {
      const Index tile_m = balanced(share_.m, ceil_div(share_.m, trips), tile_.mr);
      if (const Index width = widest(tile_m); width > 0) {
        const Plan plan = with_tile(tile_m, balanced(share_.n, width, tile_.nr));
        const Index traffic = ceil_div(share_.n, plan.tile_n) * share_.m * machine_.grid.rows +
                              ceil_div(share_.m, plan.tile_m) * share_.n * machine_.grid.cols;
        if (traffic < least && fits(plan.tile_m, plan.tile_n)) {
          best = plan;
          least = traffic;
        }
      }
      if (tile_m == 1) return best;
    }
  }

  /// Even tiles of at most `limit`, in whole register tiles if there is room for one.
  static Index balanced(Index extent, Index limit, Index unit) {
    return even_step(extent, limit, limit >= unit ? unit : 1);
  }

  [[noreturn]] void refuse(const Plan& plan) const {
    const Footprint need = footprint_of(plan);
    throw InputError(
        "the plan does not fit a node: {}{} B for a {}x{} tile of C + {} B for {} pair(s) of panels {} deep "
        "+ {} B of packed "
        "blocks = {} B, but local.size is {} B; {}lower kc, mc, nc, panel, lookahead, tile_m or tile_n, or "
        "raise local.size",
        home_bytes_ > 0 ? fmt::format("{} B of operands placed there + ", home_bytes_) : "", need.c_tile,
        plan.tile_m, plan.tile_n, need.panels, plan.lookahead + 1, std::min(plan.panel, share_.k),
        need.packing, need.total() + home_bytes_, machine_.local.bytes,
        home_bytes_ > 0 ? "--place them in dram, " : "");
  }

  const Machine& machine_;
  const PlanRequest& request_;
  Shape share_;
  Index element_bytes_;
  Index room_;
  Index home_bytes_ = 0;  // of the operands that are placed in a node
  TileShape tile_;
  Index kc_ = 1;
  Index panel_ = 1;
  Index lookahead_ = 1;
  Index most_block_rows_ = max_extent;  // of mc and nc
};

}  // namespace

Plan plan_for_machine(const Machine& machine, const Dtype& dtype, const Shape& shape,
                      const PlanRequest& request) {
  check_request(request);
  if (request.collective == Collective::multicast && !machine.noc.multicast) {
    throw InputError("--plan collective=multicast needs a network that has it; add --set noc.multicast=true");
  }
  const double bytes = shape.elements() * static_cast<double>(dtype.bytes());
  if (bytes > static_cast<double>(machine.dram.bytes)) {
    throw InputError(
        "A, B and C of {}x{}x{} in {} take {}, but dram.size is {}; shrink the product or raise "
        "dram.size with --set",
        shape.m, shape.n, shape.k, dtype.name, format_bytes(bytes),
        format_bytes(static_cast<double>(machine.dram.bytes)));
  }
  const Plan plan = MachinePlanner(machine, dtype, shape, request).plan();
  check_panel(plan, shape.k);
  return plan;
}

Plan plan_for_threads(const GridShape& grid, Index threads_per_node, const KernelTraits& kernel,
                      const Shape& shape, const PlanRequest& request) {
  check_request(request);
  if (request.collective) throw InputError("--plan collective routes a simulated network; leave it out");
  Shape held = largest_share(grid, shape);
  held.m = std::min(held.m, request.tile_m.value_or(held.m));
  held.n = std::min(held.n, request.tile_n.value_or(held.n));
  NestPlan nest = choose_packed_nest(held, request, kernel, threads_per_node);
  nest.block.kc = kc_within_panel(nest.block.kc, shape.k, request);
  constexpr Index least_panel = 256;  // so that thin kc blocks do not each cost a meeting of the threads
  const Plan plan{.grid = grid,
                  .nest = nest,
                  .panel = request.panel.value_or(round_up(least_panel, nest.block.kc)),
                  .lookahead = request.lookahead.value_or(1),
                  .tile_m = held.m,
                  .tile_n = held.n};
  check_panel(plan, shape.k);
  return plan;
}

}  // namespace weft
