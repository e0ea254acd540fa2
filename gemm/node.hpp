// The node seam: all that the five loops know of where they run.
#pragma once

#include <concepts>

#include "gemm/view.hpp"
#include "model/work.hpp"

namespace weft {

/// A node is a small handle to a team of cores and the unused part of their local memory.
///
/// - `loop(extent, step, fork, body)` calls `body(node, trip)` for the trips of a loop, side by side if
///   `fork` is set, and returns when all are done. Each trip gets a handle of its own. Apart from the first
///   and the last, trips must do equal work: a simulated node runs a sample and charges for all.
/// - `scratch<T>(count)` takes local memory for as long as this handle lives.
/// - `perform(work, action)` is the only place where data is touched. `action` does what `work` describes,
///   and the node alone decides whether it runs.
template <class N>
concept Team = std::copyable<N> &&
    requires(N team, Index count, void (*body)(N, Range), TileWork tile, PackWork pack, void (*action)()) {
  { team.cores() } -> std::same_as<Index>;
  team.loop(count, count, true, body);
  team.perform(tile, action);
  team.perform(pack, action);
};

template <class N>
concept Node = Team<N> && requires(N node, Index count) {
  { node.template scratch<float>(count) } -> std::same_as<Address<float>>;
};

}  // namespace weft
