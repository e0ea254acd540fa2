// The native grid: each node is a group of threads in this process, with memory of its own.
#pragma once

#include <atomic>
#include <span>

#include "distribution/grid.hpp"
#include "gemm/native_node.hpp"
#include "gemm/pages.hpp"

namespace weft {

/// A collective offers this node's data at once. Its `wait` copies what the others offer.
class ThreadGrid : public CopiesAtOnce<std::function<void()>> {
 public:
  using Pending = std::function<void()>;

  /// Runs `program` on every node, and returns when all are done. If memory or threads cannot be had, it
  /// throws before any has started.
  static void run(Index nodes, Index threads_per_node, Index bytes_per_node, Progress* progress,
                  const std::function<void(ThreadGrid&)>& program);

  Index number() const { return number_; }
  NativeNode node() const { return node_; }

  template <class T>
  Pending all_gather(Role role, Direction group, Address<T> buffer, std::vector<Range> pieces) {
    return [=, this, turn = offer(role, buffer.get()), pieces = std::move(pieces)] {
      for (Index others = 1; others < group.size; ++others) {
        const Index place = (group.place_of(number_) + others) % group.size;
        const auto* const theirs =
            static_cast<const T*>(await_offer(group.member(number_, place), role, turn));
        std::copy_n(theirs + pieces[place].begin, pieces[place].size, buffer.get() + pieces[place].begin);
      }
      finish_copying(role);
      for (Index place = 0; place < group.size; ++place)
        await_copying(group.member(number_, place), role, turn);
    };
  }

  template <class T>
  Pending all_to_all(Role role, const Exchange<T>& exchange) {
    return [role, this, turn = offer(role, &exchange), &exchange] {
      for (const Parcel<T>& parcel : exchange.receives) {
        const auto* const theirs = static_cast<const Exchange<T>*>(await_offer(parcel.peer, role, turn));
        land(theirs->sent_to(number_), parcel.entries, parcel.keep);
      }
      finish_copying(role);
      for (const Parcel<const T>& parcel : exchange.sends) await_copying(parcel.peer, role, turn);
    };
  }

  static void wait(const Pending& pending) {
    if (pending) pending();
  }

  template <class T>
  void compute(NativeNode node, const NestPlan& nest, const Kernel<T>& kernel,
               const Update<T>& update) const {
    update.run(node, nest, kernel);
  }

 private:
  /// How many of an operand's collectives a node has offered its data to, and has finished copying for.
  struct alignas(64) Counter {
    std::atomic<Index> offered = 0;
    std::atomic<Index> copied = 0;
    std::array<const void*, max_lookahead + 1> offers{};
  };

  struct Peer {
    Pages memory;
    ByRole<Counter> counters;
  };

  ThreadGrid(Index number, std::span<Peer> peers, NativeNode node)
      : number_(number), peers_(peers), node_(node) {}

  Counter& counter(Index peer, Role role) const {
    return peers_[static_cast<std::size_t>(peer)].counters[role];
  }
  Index offer(Role role, const void* data);
  const void* await_offer(Index peer, Role role, Index turn) const;
  void finish_copying(Role role);

  /// What was offered may change only when its readers have copied it.
  void await_copying(Index peer, Role role, Index turn) const;

  Index number_;
  std::span<Peer> peers_;
  NativeNode node_;
};

static_assert(Grid<ThreadGrid>);

}  // namespace weft
