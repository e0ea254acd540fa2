#include "distribution/thread_grid.hpp"

#include <future>
#include <thread>

namespace weft {
namespace {

void advance(std::atomic<Index>& count) {
  ++count;
  count.notify_all();
}

void wait_past(const std::atomic<Index>& count, Index sequence) {
  for (Index seen = count; seen <= sequence; seen = count) count.wait(seen);
}

}  // namespace

void ThreadGrid::run(Index nodes, Index threads_per_node, Index bytes_per_node, Progress* progress,
                     const std::function<void(ThreadGrid&)>& program) {
  std::vector<Peer> peers(static_cast<std::size_t>(nodes));
  for (Peer& peer : peers) peer.memory = Pages(bytes_per_node);
  const auto run_node = [&](Index rank) {
    const NativeNode node(peers[static_cast<std::size_t>(rank)].memory.bytes(), threads_per_node, progress);
    ThreadGrid grid(rank, peers, node);
    program(grid);
  };

  // A node that started without its peers would wait for them for ever.
  std::promise<bool> all_exist;
  const std::shared_future<bool> go = all_exist.get_future();
  std::vector<std::jthread> threads;
  try {
    for (Index rank = 1; rank < nodes; ++rank) {
      threads.emplace_back([&run_node, go, rank] {
        if (go.get()) run_node(rank);
      });
    }
  } catch (...) {
    all_exist.set_value(false);
    throw;
  }
  all_exist.set_value(true);
  run_node(0);
}

Index ThreadGrid::offer(Role role, const void* data) {
  Counter& own = counter(number_, role);
  const Index turn = own.offered;
  own.offers[static_cast<std::size_t>(turn) % own.offers.size()] = data;
  advance(own.offered);
  return turn;
}

const void* ThreadGrid::await_offer(Index peer, Role role, Index turn) const {
  const Counter& theirs = counter(peer, role);
  wait_past(theirs.offered, turn);
  return theirs.offers[static_cast<std::size_t>(turn) % theirs.offers.size()];
}

void ThreadGrid::finish_copying(Role role) { advance(counter(number_, role).copied); }

void ThreadGrid::await_copying(Index peer, Role role, Index turn) const {
  wait_past(counter(peer, role).copied, turn);
}

}  // namespace weft
