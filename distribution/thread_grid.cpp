#include "distribution/thread_grid.hpp"

#include <cstring>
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

void ThreadGrid::run(const GridShape& shape, Index threads_per_node, Index bytes_per_node, Progress* progress,
                     const std::function<void(ThreadGrid&)>& program) {
  std::vector<Peer> peers(static_cast<std::size_t>(shape.nodes()));
  for (Peer& peer : peers) peer.memory = Pages(bytes_per_node);
  const auto run_node = [&](Index rank) {
    const NativeNode node(peers[static_cast<std::size_t>(rank)].memory.bytes(), threads_per_node, progress);
    ThreadGrid grid(shape, rank, peers, node);
    program(grid);
  };

  // A node that started without its peers would wait for them for ever.
  std::promise<bool> all_exist;
  const std::shared_future<bool> go = all_exist.get_future();
  std::vector<std::jthread> threads;
  try {
    for (Index rank = 1; rank < shape.nodes(); ++rank) {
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

ThreadGrid::Gather ThreadGrid::offer(Group group, const std::byte* buffer, std::vector<Range> pieces) {
  Peer& own = peer(rank_);
  const Index sequence = own.counts(group).offered;
  advance(own.counts(group).offered);
  return {group, sequence, buffer - own.memory.as<std::byte>(), std::move(pieces)};
}

void ThreadGrid::wait(const Pending& pending) {
  if (!pending) return;
  const Members members = members_of(pending->group, shape_, position());
  Peer& own = peer(rank_);
  for (Index turn = 1; turn < members.size; ++turn) {
    const Index member = (members.own + turn) % members.size;
    Peer& sender = peer(members.rank(member));
    wait_past(sender.counts(pending->group).offered, pending->sequence);
    const Range piece = pending->pieces[static_cast<std::size_t>(member)];
    const Index offset = pending->buffer + piece.begin;
    std::memcpy(own.memory.as<std::byte>() + offset, sender.memory.as<std::byte>() + offset,
                static_cast<std::size_t>(piece.size));
  }
  advance(own.counts(pending->group).copied);
  // The buffer may be refilled only when everyone has this node's piece.
  for (Index member = 0; member < members.size; ++member) {
    wait_past(peer(members.rank(member)).counts(pending->group).copied, pending->sequence);
  }
}

}  // namespace weft
