#include "distribution/machine_fit.hpp"

#include <fmt/core.h>

#include "distribution/outlines.hpp"

namespace weft {

MachineFit::MachineFit(const Machine& machine, const Task& task, const PlanRequest& request,
                       const Outline& outline, const Distribution& distribution)
    : machine_(machine),
      task_(task),
      request_(request),
      outline_(outline),
      distribution_(distribution),
      share_(distribution.largest_share(task.shape)),
      element_bytes_(task.dtype.bytes()),
      room_(machine.local.bytes) {
  for (const Dimension axis : dimensions) share_[axis] = std::max<Index>(share_[axis], 1);
  for (const Role role : roles) {
    if (const auto& home = distribution.homes[role]) {
      home_bytes_ += element_bytes_ * home->rows.largest_count(task.shape[sides_of(role).rows]) *
                     home->cols.largest_count(task.shape[sides_of(role).cols]);
    }
  }
}

Index MachineFit::least_weighted_share(Dimension axis) const {
  const IndexMap& map = distribution_.work[axis].map;
  Index least = share_[axis];
  for (Index part = 0; map.is_weighted() && part < map.parts(); ++part)
    least = std::clamp<Index>(map.count(part, task_.shape[axis]), 1, least);
  return least;
}

Index MachineFit::deepest_kc(const TileShape& tile) const {
  const LayerSpec& l1 = machine_.l1;
  return l1.is_cache() ? analytical_kc(tile, l1, element_bytes_)
                       : scratchpad_kc(tile, l1.bytes, element_bytes_);
}

/// No larger than a node's share has room for on every core, or than L1 can feed to a useful depth.
TileShape MachineFit::default_tile() const {
  const Index useful_kc = std::min(std::max<Index>(machine_.core.matrix_side, 32), share_.k);
  const TileShape tile = register_tile(machine_.core, task_.dtype, [&](const TileShape& grown) {
    return grown.mr / 2 < share_.m && grown.nr / 2 < share_.n && deepest_kc(grown) >= useful_kc &&
           ceil_div(share_.m, grown.mr) * ceil_div(share_.n, grown.nr) >= machine_.cores_per_node;
  });
  return {request_.mr.value_or(std::min(tile.mr, share_.m)),
          request_.nr.value_or(std::min(tile.nr, share_.n))};
}

Draft MachineFit::first_draft() const {
  Draft draft{.step = share_,
              .collective = machine_.noc.multicast ? Collective::multicast : Collective::ring,
              .tile = default_tile()};
  draft.deepest_kc = deepest_kc(draft.tile);
  const Dimension streamed = sides_of(stationary(outline_.algorithm)).other;
  draft.step[streamed] = step_for(draft, streamed, ceil_div(share_[streamed], draft.deepest_kc));
  return draft;
}

Index MachineFit::step_for(const Draft& draft, Dimension axis, Index trips) const {
  const Index unit = axis == m_axis   ? draft.tile.mr
                     : axis == n_axis ? draft.tile.nr
                                      : std::max<Index>(machine_.core.matrix_side, 1);
  const Index step = ceil_div(share_[axis], trips);
  return std::min(2 * step > unit ? round_up(step, unit) : step, share_[axis]);
}

Plan MachineFit::plan_of(const Draft& draft) const {
  Plan plan{.algorithm = outline_.algorithm,
            .grid = outline_.grid,
            .layers = outline_.layers,
            .weighted = distribution_.balance.has_value(),
            .nest = {},
            .lookahead = request_.lookahead.value_or(draft.lookahead),
            .collective = request_.collective.value_or(draft.collective),
            .placement = request_.placement};
  for (const Dimension axis : {m_axis, n_axis})
    plan.step[axis] = std::min(request_.step(axis).value_or(draft.step[axis]), share_[axis]);
  const Index depth = std::min(request_.panel.value_or(draft.step.k), share_.k);
  const Index k_unit = std::clamp<Index>(machine_.core.matrix_side, 1, draft.deepest_kc);
  const Index wanted =
      draft.is_even ? even_step(depth, draft.deepest_kc, k_unit) : std::min(depth, draft.deepest_kc);
  const Index kc = kc_within_panel(request_.kc.value_or(wanted), task_.shape.k, request_);
  plan.step.k = request_.panel.value_or(
      (request_.kc || !draft.is_even) && depth < share_.k ? whole_units(depth, kc) : round_up(depth, kc));

  const Index rows = analytical_rows(std::min(share_.k, kc), machine_.local, element_bytes_);
  const auto block = [&](Index extent, Index most, Index unit, bool forked) {
    // A loop that is asked to fork needs a trip for each core.
    const Index limit = std::min(
        {most, rows,
         forked && most == max_extent ? round_up(ceil_div(extent, machine_.cores_per_node), unit) : extent});
    return draft.is_even || limit < most ? even_step(extent, limit, unit) : limit;
  };
  const std::optional<Forks> forks = request_.forks ? request_.forks : draft.forks;
  const auto [mr, nr] = draft.tile;
  plan.nest.block = {mr, nr, kc,
                     request_.mc.value_or(block(plan.step.m, draft.most_mc, mr, forks && forks->ic)),
                     request_.nc.value_or(block(plan.step.n, draft.most_nc, nr, forks && forks->jc))};
  plan.nest.order = request_.order.value_or(draft.order);
  plan.nest.forks = forks.value_or(default_forks(plan));
  return plan;
}

/// The outer of the two inner loops makes the coarser tasks, if it has enough of them.
Forks MachineFit::default_forks(const Plan& plan) const {
  const Blocking& block = plan.nest.block;
  const Index jr_trips = ceil_div(std::min(block.nc, plan.step.n), block.nr);
  const Index ir_trips = ceil_div(std::min(block.mc, plan.step.m), block.mr);
  const Index enough = machine_.cores_per_node;
  if (std::max(jr_trips, ir_trips) < enough) return {.jr = true, .ir = true};
  const bool jr = plan.nest.order == Order::n ? jr_trips >= enough : ir_trips < enough;
  return {.jr = jr, .ir = !jr};
}

/// A stationary operand that is local already needs no block beside it.
Footprint MachineFit::footprint_of(const Plan& plan) const {
  const Schedule schedule(distribution_, plan, task_.shape);
  Footprint need = schedule.footprint(machine_.cores_per_node, element_bytes_);
  const Role still = stationary(plan.algorithm);
  if (schedule.is_placed(still) && schedule.route(still) == Route::kept)
    (still == Role::a ? need.a : still == Role::b ? need.b : need.c) = buffer_alignment;
  return need;
}

Index MachineFit::l1_bytes_needed(const Plan& plan) const {
  const Blocking& block = plan.nest.block;
  if (machine_.l1.is_cache()) return 0;
  return scratchpad_bytes_needed({std::min(block.mr, share_.m), std::min(block.nr, share_.n)},
                                 std::min(block.kc, share_.k), element_bytes_);
}

bool MachineFit::fits(const Plan& plan) const {
  return footprint_of(plan).total() + home_bytes_ <= room_ && l1_bytes_needed(plan) <= machine_.l1.bytes;
}

bool MachineFit::shrink(Draft& draft, std::optional<Dimension> kept) const {
  for (Plan plan = plan_of(draft); !fits(plan); plan = plan_of(draft)) {
    std::optional<Dimension> longest;
    for (const Dimension axis : dimensions) {
      const bool at_kc = axis == k_axis && request_.kc >= draft.step.k;
      if (axis == kept || request_.step(axis) || draft.step[axis] == 1 || at_kc) continue;
      if (!longest || draft.step[axis] > draft.step[*longest]) longest = axis;
    }
    if (!longest) return false;
    // Far from fitting, it takes long strides.
    const bool far = footprint_of(plan).total() > 2 * (room_ - home_bytes_);
    Index& step = draft.step[*longest];
    const Index before = step;
    for (Index trips = ceil_div(share_[*longest], before); step >= before;) {
      trips += std::max<Index>(trips / (far ? 2 : 12), 1);
      step = step_for(draft, *longest, trips);
    }
  }
  return true;
}

bool MachineFit::force(Draft& draft) {
  for (;; room_ *= 2) {
    Draft smaller = draft;
    for (Index rows = std::max(share_.m, share_.n); !shrink(smaller) && rows > 1;)
      smaller.most_mc = smaller.most_nc = rows /= 2;
    if (!shrink(smaller)) smaller.lookahead = 0;
    const Plan plan = plan_of(smaller);
    const bool may_miss = machine_.local.is_cache() && home_bytes_ < machine_.local.bytes &&
                          room_ < machine_.dram.bytes / machine_.grid.nodes();
    const bool useful = fits(plan) && (request_.tile_m || plan.step.m >= std::min(draft.tile.mr, share_.m)) &&
                        (request_.tile_n || plan.step.n >= std::min(draft.tile.nr, share_.n));
    if (useful || !may_miss) {
      draft = smaller;
      return fits(plan);
    }
  }
}

std::string MachineFit::refusal(const Draft& draft) const {
  const Plan plan = plan_of(draft);
  const Blocking& block = plan.nest.block;
  if (l1_bytes_needed(plan) > machine_.l1.bytes) {
    return fmt::format(
        "the plan does not fit a scratchpad L1: two pairs of micro-panels {} deep and a {}x{} tile take {} "
        "B, "
        "but l1.size is {} B; lower kc, mr or nr, or raise l1.size",
        std::min(block.kc, share_.k), std::min(block.mr, share_.m), std::min(block.nr, share_.n),
        l1_bytes_needed(plan), machine_.l1.bytes);
  }
  const Footprint need = footprint_of(plan);
  return fmt::format(
      "the plan does not fit a node: {}{} B for {}x{} of C + {} B for panels {} deep + {} B of packed blocks "
      "= {} B, "
      "but local.size is {} B; {}lower kc, mc, nc, panel, lookahead, tile_m or tile_n, or raise local.size",
      home_bytes_ > 0 ? fmt::format("{} B of operands placed there + ", home_bytes_) : "",
      need.c + need.messages, plan.step.m, plan.step.n, need.a + need.b, std::min(plan.step.k, share_.k),
      need.packing, need.total() + home_bytes_, machine_.local.bytes,
      home_bytes_ > 0 ? "--place them in dram, " : "");
}

}  // namespace weft
