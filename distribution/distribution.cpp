#include "distribution/distribution.hpp"

namespace weft {
namespace {

enum Way : std::size_t { down, across, through };

std::array<Direction, 3> directions_of(const Outline& outline) {
  const GridShape& grid = outline.grid;
  return {{{grid.rows, grid.cols}, {grid.cols, 1}, {outline.layers, grid.nodes()}}};
}

/// Along which of the grid's directions m, n and k are dealt.
std::array<Way, 3> ways_of(Algorithm algorithm, bool stationary_is_transposed) {
  const Way first = stationary_is_transposed ? across : down;
  const Way second = stationary_is_transposed ? down : across;
  if (algorithm == Algorithm::a) return {first, through, second};
  if (algorithm == Algorithm::b) return {through, second, first};
  return {down, across, through};
}

/// In even blocks, long enough to be copied quickly.
Deal in_blocks(const Direction& along, Index extent) {
  const Index block = even_step(ceil_div(extent, along.size), 128);
  return {IndexMap::block_cyclic(along.size, block, block, 0), along.stride};
}

Distribution lying_at(const ByRole<Layout>& homes) {
  return {.work = {},
          .homes = {{homes[Role::a], homes[Role::b], homes[Role::c]}},
          .in_place = true,
          .balance = {}};
}

}  // namespace

Shape Distribution::share_of(Index node, const Shape& shape) const {
  Shape share;
  for (const Dimension axis : dimensions)
    share[axis] = work[axis].map.count(work[axis].part_of(node), shape[axis]);
  return share;
}

Shape Distribution::largest_share(const Shape& shape) const {
  Shape share;
  for (const Dimension axis : dimensions) share[axis] = work[axis].map.largest_count(shape[axis]);
  return share;
}

Distribution distribute_elementally(const Outline& outline, const Task& task, const Placement& placed,
                                    std::optional<Balance> balance) {
  const auto directions = directions_of(outline);
  const Role still = stationary(outline.algorithm);
  const auto ways =
      ways_of(outline.algorithm, (still == Role::a && placed.a_is_local && task.a_is_transposed) ||
                                     (still == Role::b && placed.b_is_local && task.b_is_transposed));
  Distribution result;
  for (const Dimension axis : dimensions) {
    const Direction& along = directions[ways[axis]];
    result.work[axis] =
        balance ? Deal(IndexMap::weighted(balance->shares[ways[axis]], task.shape[axis]), along.stride)
                : Deal(along);
  }
  const auto deal = [&](Dimension axis, Way way) {
    return ways[axis] == way ? result.work[axis] : Deal(directions[way]);
  };
  // Each layer holds its own part of k, and a part of the columns of C.
  const Deal layers = deal(k_axis, through);
  const auto input = [&](Dimension rows, bool k_runs_down) -> Layout {
    return {Axis(deal(rows, k_runs_down ? across : down)),
            Axis(layers, deal(k_axis, k_runs_down ? down : across)),
            {},
            k_runs_down};
  };
  if (placed.a_is_local) result.homes[Role::a] = input(m_axis, task.a_is_transposed);
  if (placed.b_is_local) result.homes[Role::b] = input(n_axis, !task.b_is_transposed);
  if (placed.c_is_local)
    result.homes[Role::c] = {Axis(deal(m_axis, down)), Axis(deal(n_axis, across), Deal(directions[through]))};
  result.balance = std::move(balance);
  return result;
}

Distribution distribute_around(Role still, const ByRole<Layout>& homes, const Shape& shape) {
  Distribution result = lying_at(homes);
  const Layout& home = homes[still];
  const Sides sides = sides_of(still);
  result.work[sides.rows] = home.rows.outer;
  result.work[sides.cols] = home.cols.outer;
  // Nodes that hold the same entries share the work on them.
  for (const Direction& along : home.copies) {
    if (along.size == 1) continue;
    const Dimension axis = result.work[sides.other].map.parts() == 1 && still != Role::c ? sides.other
                           : result.work[sides.rows].map.parts() == 1                    ? sides.rows
                                                                                         : sides.cols;
    result.work[axis] = in_blocks(along, shape[axis]);
  }
  return result;
}

Distribution distribute_afresh(const Outline& outline, const ByRole<Layout>& homes, const Shape& shape) {
  Distribution result = lying_at(homes);
  const auto directions = directions_of(outline);
  const auto ways = ways_of(outline.algorithm, false);
  for (const Dimension axis : dimensions) result.work[axis] = in_blocks(directions[ways[axis]], shape[axis]);
  return result;
}

}  // namespace weft
