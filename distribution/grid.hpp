// The grid seam: all that eSUMMA knows of where it runs.
#pragma once

#include <concepts>
#include <functional>
#include <vector>

#include "distribution/gathered.hpp"
#include "distribution/layout.hpp"
#include "distribution/selection.hpp"
#include "gemm/five_loops.hpp"

namespace weft {

/// Entries for one peer, or the place for those that come from it.
template <class T>
struct Parcel {
  Index peer = 0;
  Selection<T> entries;
  std::remove_const_t<T> keep{};  ///< what is there already is multiplied by this, and the arrival added
};

/// One node's part in an all-to-all. Both lists are in the order of the peers, and the parcels land in that
/// order. So where several land on one place it is a reduce-scatter, with the same bits on every grid.
template <class T>
struct Exchange {
  std::vector<Parcel<const T>> sends;
  std::vector<Parcel<T>> receives;

  const Selection<const T>& sent_to(Index peer) const {
    return std::partition_point(sends.begin(), sends.end(),
                                [&](const auto& sent) { return sent.peer < peer; })
        ->entries;
  }
};

/// c ← alpha·a·bᵀ + beta·c, on one node.
template <class T>
struct Update {
  T alpha;
  Gathered<T> a;
  Gathered<T> b;
  T beta;
  View<T> c;

  Shape shape() const { return {c.rows, c.cols, a.depth()}; }
  UpdateWork work() const { return {shape(), beta != T{0}}; }

  template <Node N>
  void run(N node, const NestPlan& nest, const Kernel<T>& kernel) const {
    multiply(node, nest, kernel, alpha, a, b, beta, c);
  }
};

/// For a grid on the host, where a node fetches and stores by copying at once.
template <class Pending>
struct CopiesAtOnce {
  template <class Copy>
  static Pending fetch(Role /*role*/, Index /*elements*/, Copy&& copy) {
    copy();
    return {};
  }

  template <class Copy>
  static Pending store(Role role, Index elements, Copy&& copy) {
    return fetch(role, elements, copy);
  }
};

/// One node's handle to the grid. Every node runs the same program.
///
/// - `fetch(role, elements, copy)` and `store` move a piece between an operand's home and the node. `copy`
/// does
///   it, and the grid decides whether it runs.
/// - `all_gather(role, group, buffer, pieces)`: member t has filled `pieces[t]` of its buffer, and gets the
///   others. Every member's buffer comes from the same `scratch` calls.
/// - `all_to_all(role, exchange)` needs `exchange` until it has been awaited.
/// - These four only start a transfer, and all nodes start them in the same order. A collective sees what the
///   node fetched before it. Each operand's transfers are passed to `wait` in order, before their memory is
///   used.
/// - `compute(node, nest, kernel, update)` runs the update, on some node and nest.
template <class G, class T = float>
concept Grid = Node<decltype(std::declval<G&>().node())> &&
    requires(G& grid, Role role, std::function<void()> copy, Address<T> buffer, std::vector<Range> pieces,
             const Exchange<T>& exchange, typename G::Pending pending, const NestPlan& nest,
             const Kernel<T>& kernel, const Update<T>& update) {
  { grid.number() } -> std::same_as<Index>;
  { grid.fetch(role, Index{}, copy) } -> std::same_as<typename G::Pending>;
  { grid.store(role, Index{}, copy) } -> std::same_as<typename G::Pending>;
  { grid.all_gather(role, Direction{}, buffer, pieces) } -> std::same_as<typename G::Pending>;
  { grid.all_to_all(role, exchange) } -> std::same_as<typename G::Pending>;
  grid.wait(pending);
  grid.compute(grid.node(), nest, kernel, update);
};

}  // namespace weft
