// The grid seam: all that the eSUMMA algorithms know of where they run.
#pragma once

#include <concepts>
#include <vector>

#include "distribution/share.hpp"
#include "gemm/node.hpp"
#include "model/plan.hpp"

namespace weft {

enum class Group { row, column };

/// The members of one node's group, by their rank in the grid (row by row).
struct Members {
  Index size = 1;
  Index own = 0;  ///< this node's place among them
  Index first_rank = 0;
  Index rank_step = 1;

  constexpr Index rank(Index member) const { return first_rank + member % size * rank_step; }
};

constexpr Members members_of(Group group, const GridShape& grid, const GridPosition& node) {
  if (group == Group::row) return {grid.cols, node.col, node.row * grid.cols, 1};
  return {grid.rows, node.row, node.col, grid.cols};
}

/// One node's handle to the grid. Every node runs the same program.
///
/// - `fetch(home, local)` and `store(local, home)` move a tile between an operand's home and the node.
/// - `all_gather(group, buffer, pieces)`: member t has filled `pieces[t]` of its buffer, and gets the others.
///   All members must call it, in the same order, with buffers taken by the same `scratch` calls.
/// - These three only start a transfer. A node's transfers take effect in the order started, and each must be
///   passed to `wait`, in that order, before its memory is used.
/// - `compute(node, work, plan, update)` calls `update(some_node, some_plan)`, with the same kc, to do
/// `work`.
template <class G>
concept Grid = Node<decltype(std::declval<G&>().node())> &&
    requires(G& grid, View<float> tile, std::vector<Range> pieces, typename G::Pending pending) {
  { grid.position() } -> std::same_as<GridPosition>;
  { grid.template fetch<float>(tile, tile) } -> std::same_as<typename G::Pending>;
  { grid.template store<float>(tile, tile) } -> std::same_as<typename G::Pending>;
  { grid.all_gather(Group::row, tile.origin, pieces) } -> std::same_as<typename G::Pending>;
  grid.wait(pending);
};

}  // namespace weft
