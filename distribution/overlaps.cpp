#include "distribution/overlaps.hpp"

#include <numeric>

namespace weft {
namespace {

void append(std::vector<Index>& list, Index first, Index count) {
  if (count == 1) return list.push_back(first);
  list.resize(list.size() + static_cast<std::size_t>(count));
  std::iota(list.end() - count, list.end(), first);
}

std::vector<Index> indices_at(const Axis& axis, Index node, Range locals) {
  std::vector<Index> indices;
  indices.reserve(static_cast<std::size_t>(locals.size));
  const Index part = axis.outer.part_of(node);
  axis.inner.map.for_each_block(axis.inner.part_of(node), locals, [&](const IndexRun& inner) {
    axis.outer.map.for_each_block(part, {inner.first, inner.count},
                                  [&](const IndexRun& run) { append(indices, run.first, run.count); });
  });
  return indices;
}

/// Calls `visit(owner, run)` for runs of neighbours that cover `range`, each owner's in ascending order.
template <class Visit>
void split_among(const Axis& home, Range range, Visit&& visit) {
  const IndexMap& map = home.outer.map;
  if (home.parts() == map.parts() && range.size >= map.parts()) {
    for (Index part = 0; part < map.parts(); ++part)
      map.for_each_block(part, map.locals(part, range), [&](const IndexRun& run) { visit(part, run); });
  } else {
    for (Index index = range.begin; index < range.end(); ++index)
      visit(home.owner(index), IndexRun{1, index, 1, home.local(index)});
  }
}

}  // namespace

Overlaps::Lists Overlaps::lists_along(const Schedule& schedule, const Axis& home, Dimension axis, Index node,
                                      Index trip) {
  const Deal& work = schedule.work(axis);
  const Index own_work = work.part_of(node);
  const Index own_home = home.part_of(node);
  Lists lists{std::vector<std::vector<Index>>(static_cast<std::size_t>(home.parts() + work.map.parts())),
              home.parts()};
  // A home that keeps the parts of the work apart holds nothing of the others'.
  const Range parts = home.within(work) ? Range{own_work, 1} : Range{0, work.map.parts()};
  const bool in_place = schedule.distribution().in_place;
  for (Index part = parts.begin; part < parts.end(); ++part) {
    const Range locals = schedule.trip(axis, part, trip);
    const auto add = [&](std::vector<Index>& list, Index first, Index count) {
      list.reserve(static_cast<std::size_t>(locals.size / home.parts() + 8));
      append(list, first, count);
    };
    work.map.for_each_block(part, locals, [&](const IndexRun& block) {
      split_among(home, {block.first, block.count}, [&](Index owner, const IndexRun& run) {
        if (part == own_work)
          add(lists.in_block(owner), block.local - locals.begin + run.first - block.first, run.count);
        if (owner == own_home) add(lists.at_home(part), in_place ? run.local : run.first, run.count);
      });
    });
  }
  return lists;
}

Overlaps::Overlaps(const Schedule& schedule, Role role, Index node, const Trips& at) {
  const Layout& home = schedule.home(role);
  const Sides sides = sides_of(role);
  rows_ = lists_along(schedule, home.rows, sides.rows, node, at[sides.rows]);
  cols_ = lists_along(schedule, home.cols, sides.cols, node, at[sides.cols]);
  const Direction peers = schedule.route(role) == Route::grouped
                              ? schedule.group(role)
                              : Direction{schedule.distribution().nodes(), 1};
  const bool takes_part = schedule.takes_part(node, sides.other);
  for (Index place = 0; place < peers.size; ++place) {
    const Index peer = peers.member(node, place);
    // An input comes from the nearest of its copies. C goes to them all.
    const auto elsewhere = [&](const Direction& along) {
      return along.size > 1 && along.place_of(peer) != along.place_of(node);
    };
    if (role != Role::c && std::any_of(home.copies.begin(), home.copies.end(), elsewhere)) continue;
    const auto add = [&](std::vector<Overlap>& all, const std::vector<Index>& rows,
                         const std::vector<Index>& cols) {
      if (!rows.empty() && !cols.empty()) all.push_back({peer, Picks::of(rows), Picks::of(cols)});
    };
    if (takes_part)
      add(in_block_, rows_.in_block(home.rows.part_of(peer)), cols_.in_block(home.cols.part_of(peer)));
    if (schedule.takes_part(peer, sides.other))
      add(at_home_, rows_.at_home(schedule.work(sides.rows).part_of(peer)),
          cols_.at_home(schedule.work(sides.cols).part_of(peer)));
  }
}

HomePiece::HomePiece(const Schedule& schedule, Role role, Index node, Range rows, Range cols)
    : rows_(indices_at(schedule.home(role).rows, node, rows)),
      cols_(indices_at(schedule.home(role).cols, node, cols)) {}

}  // namespace weft
