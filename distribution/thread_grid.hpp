// The native grid: each node is a group of threads in this process, with memory of its own.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "distribution/grid.hpp"
#include "gemm/native_node.hpp"
#include "gemm/pages.hpp"

namespace weft {

class ThreadGrid {
 public:
  struct Gather {
    Group group;
    Index sequence;
    Index buffer;               ///< its byte offset in every member's memory
    std::vector<Range> pieces;  ///< in bytes
  };
  using Pending = std::optional<Gather>;

  /// Runs `program` on every node, and returns when all are done. If memory or threads cannot be had, it
  /// throws before any has started.
  static void run(const GridShape& shape, Index threads_per_node, Index bytes_per_node, Progress* progress,
                  const std::function<void(ThreadGrid&)>& program);

  GridPosition position() const { return {rank_ / shape_.cols, rank_ % shape_.cols}; }
  NativeNode node() const { return node_; }

  template <class T>
  Pending fetch(View<const T> home, View<T> local) const {
    copy(home, local);
    return {};
  }

  template <class T>
  Pending store(View<const T> local, View<T> home) const {
    return fetch(local, home);
  }

  /// Offers this node's piece at once. The others' are copied by `wait`.
  template <class T>
  Pending all_gather(Group group, Address<T> buffer, std::vector<Range> pieces) {
    for (Range& piece : pieces) piece = {piece.begin * bytes_of<T>, piece.size * bytes_of<T>};
    return offer(group, reinterpret_cast<const std::byte*>(buffer.get()), std::move(pieces));
  }

  void wait(const Pending& pending);

  template <class Update>
  void compute(NativeNode node, const UpdateWork& /*work*/, const NestPlan& plan, Update&& update) const {
    update(node, plan);
  }

 private:
  /// How many of a group's all-gathers a node has offered its piece to, and has finished copying.
  struct alignas(64) Counts {
    std::atomic<Index> offered = 0;
    std::atomic<Index> copied = 0;
  };

  struct Peer {
    Pages memory;
    std::array<Counts, 2> by_group;

    Counts& counts(Group group) { return by_group[static_cast<std::size_t>(group)]; }
  };

  ThreadGrid(const GridShape& shape, Index rank, std::span<Peer> peers, NativeNode node)
      : shape_(shape), rank_(rank), peers_(peers), node_(node) {}

  Peer& peer(Index rank) const { return peers_[static_cast<std::size_t>(rank)]; }
  Gather offer(Group group, const std::byte* buffer, std::vector<Range> pieces);

  GridShape shape_;
  Index rank_;
  std::span<Peer> peers_;
  NativeNode node_;
};

static_assert(Grid<ThreadGrid>);

}  // namespace weft
