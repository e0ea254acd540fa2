#include "distribution/overlaps.hpp"

namespace weft {
namespace {

template <class Visit>
void for_each_index(const IndexMap& map, Index part, Range locals, Visit&& visit) {
  map.for_each_block(part, locals, [&](const IndexRun& run) {
    for (Index item = 0; item < run.count; ++item) visit(run.first + item, run.local + item);
  });
}

std::vector<Index> indices_at(const Axis& axis, Index node, Range locals) {
  std::vector<Index> indices;
  indices.reserve(static_cast<std::size_t>(locals.size));
  for_each_index(axis.inner.map, axis.inner.part_of(node), locals,
                 [&, part = axis.outer.part_of(node)](Index index, Index /*local*/) {
                   indices.push_back(axis.outer.map.index(part, index));
                 });
  return indices;
}

}  // namespace

Overlaps::Lists Overlaps::lists_along(const Schedule& schedule, const Axis& home, Dimension axis, Index node,
                                      Index trip) {
  const Deal& work = schedule.work(axis);
  const Index own_work = work.part_of(node);
  const Index own_home = home.part_of(node);
  Lists lists{std::vector<std::vector<Index>>(static_cast<std::size_t>(home.parts())),
              std::vector<std::vector<Index>>(static_cast<std::size_t>(work.map.parts()))};
  // A home that keeps the parts of the work apart holds nothing of the others'.
  const Range parts = home.within(work) ? Range{own_work, 1} : Range{0, work.map.parts()};
  const bool in_place = schedule.distribution().in_place;
  for (Index part = parts.begin; part < parts.end(); ++part) {
    const Range locals = schedule.trip(axis, part, trip);
    for_each_index(work.map, part, locals, [&](Index index, Index local) {
      const Index owner = home.owner(index);
      if (part == own_work) lists.in_block[owner].push_back(local - locals.begin);
      if (owner == own_home) lists.at_home[part].push_back(in_place ? home.local(index) : index);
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
  for (Index place = 0; place < peers.size; ++place) {
    const Index peer = peers.member(node, place);
    // An input comes from the nearest of its copies. C goes to them all.
    const auto elsewhere = [&](const Direction& along) {
      return along.place_of(peer) != along.place_of(node);
    };
    if (role != Role::c && std::any_of(home.copies.begin(), home.copies.end(), elsewhere)) continue;
    const auto add = [&](std::vector<Overlap>& all, const std::vector<Index>& rows,
                         const std::vector<Index>& cols) {
      if (!rows.empty() && !cols.empty()) all.push_back({peer, Picks::of(rows), Picks::of(cols)});
    };
    add(in_block_, rows_.in_block[home.rows.part_of(peer)], cols_.in_block[home.cols.part_of(peer)]);
    add(at_home_, rows_.at_home[schedule.work(sides.rows).part_of(peer)],
        cols_.at_home[schedule.work(sides.cols).part_of(peer)]);
  }
}

HomePiece::HomePiece(const Schedule& schedule, Role role, Index node, Range rows, Range cols)
    : rows_(indices_at(schedule.home(role).rows, node, rows)),
      cols_(indices_at(schedule.home(role).cols, node, cols)) {}

}  // namespace weft
