// The node seam: all that the five loops know of where they run.
#pragma once

#include <concepts>

#include "gemm/view.hpp"
#include "model/work.hpp"

namespace weft {

/// A node is a small handle to some cores and the unused part of their local memory.
///
/// - `loop(extent, step, fork, body)` calls `body(node, trip)` for the trips of a loop, side by side if
/// `fork`
///   is set, and returns when all are done. Each trip gets a handle of its own. Apart from the first and the
///   last, trips must do equal work: a simulated node runs one and charges for all.
/// - `scratch<T>(count)` takes local memory for as long as this handle lives.
/// - `perform(work, action)` is the only place where data is touched. `action` does what `work` describes,
///   and the node alone decides whether it runs.
template <class N>
concept Node = std::copyable<N> &&
    requires(N node, Index count, void (*body)(N, Range), TileWork tile, PackWork pack, void (*action)()) {
  { node.cores() } -> std::same_as<Index>;
  node.loop(count, count, true, body);
  { node.template scratch<float>(count) } -> std::same_as<Address<float>>;
  node.perform(tile, action);
  node.perform(pack, action);
};

}  // namespace weft
