// The blocks of A or B on their way from their homes to a node.
#pragma once

#include <optional>
#include <vector>

#include "distribution/grid.hpp"
#include "distribution/overlaps.hpp"
#include "gemm/quick_copy.hpp"

namespace weft {

template <class T, Grid<T> G>
class Inflow {
 public:
  /// `home` is this node's view of the operand, as rows × k. The buffers come from `node`.
  template <Node N>
  Inflow(G& grid, N& node, const Schedule& schedule, const Kernel<T>& kernel, Role role, View<const T> home)
      : grid_(grid),
        schedule_(schedule),
        kernel_(kernel),
        role_(role),
        home_(home),
        stay_(schedule.stay(role)),
        slots_(static_cast<std::size_t>(schedule.slots(role))) {
    if (schedule.is_in_place(role)) return;
    for (Slot& slot : slots_) slot.buffer = node.template scratch<T>(schedule.block_elements(role));
  }

  /// Starts the block that comes `ahead` after the one of `step`, unless it has started or has no buffer yet.
  void start(Index step, Index ahead) {
    const Index block = step / stay_ + ahead;
    if (block != started_ || ahead >= std::ssize(slots_) || block * stay_ >= schedule_.steps()) return;
    Slot& slot = slot_of(started_++);
    const Trips at = schedule_.trips_at(block * stay_);
    const Range rows = schedule_.own_trip(sides_of(role_).rows, grid_.number(), at);
    const Range depth = schedule_.own_trip(k_axis, grid_.number(), at);
    if (schedule_.is_in_place(role_)) {
      slot.block = {home_.block(rows, depth)};
    } else if (schedule_.route(role_) == Route::exchanged) {
      start_exchange(slot, at, rows.size, depth.size);
    } else {
      start_gather(slot, rows, depth);
    }
    slot.block.entries.conjugated = home_.conjugated;
  }

  const Gathered<T>& await(Index step) {
    Slot& slot = slot_of(step / stay_);
    for (auto* pending : {&slot.fetch, &slot.collective}) {
      if (*pending) grid_.wait(**pending);
      pending->reset();
    }
    return slot.block;
  }

 private:
  struct Slot {
    Address<T> buffer;
    Gathered<T> block;
    std::optional<Overlaps> overlaps;
    Exchange<T> exchange;
    std::optional<typename G::Pending> fetch, collective;
  };

  Slot& slot_of(Index block) { return slots_[static_cast<std::size_t>(block) % slots_.size()]; }

  /// Fetches this node's piece, and gathers the others'.
  void start_gather(Slot& slot, Range rows, Range depth) {
    const Deal& senders = schedule_.senders(role_);
    const Index own = senders.part_of(grid_.number());
    slot.block = {View<T>::column_major(slot.buffer, rows.size, depth.size), depth.begin, senders.map};
    std::vector<Range> pieces = slot.block.pieces();
    const Range cols = senders.map.locals(own, depth);
    const auto piece = View<T>::column_major(slot.buffer + pieces[own].begin, rows.size, cols.size);
    slot.fetch = grid_.fetch(role_, rows.size * cols.size, [=, this] {
      if (!schedule_.distribution().in_place)
        return land(HomePiece(schedule_, role_, grid_.number(), rows, cols).of(home_),
                    Selection<T>::all(piece));
      if (home_.row_stride != 1) return copy_quickly(kernel_, home_.block(rows, cols), piece);
      land(Selection<const T>::all(home_.block(rows, cols)), Selection<T>::all(piece));
    });
    if (pieces.size() > 1)
      slot.collective = grid_.all_gather(role_, senders.direction(), slot.buffer, std::move(pieces));
  }

  void start_exchange(Slot& slot, const Trips& at, Index rows, Index depth) {
    // Between processes, entries keep the order in which they are stored, so that no copy transposes.
    const bool by_rows = schedule_.distribution().in_place && schedule_.home(role_).row_major;
    const View<T> block = by_rows ? View<T>::column_major(slot.buffer, depth, rows).transposed()
                                  : View<T>::column_major(slot.buffer, rows, depth);
    const auto parcel = [&]<class U>(const View<U>& matrix, const Overlap& overlap) {
      const Selection<U> entries{matrix, overlap.rows, overlap.cols};
      return Parcel<U>{overlap.peer, by_rows ? entries.transposed() : entries};
    };
    slot.block = {block};
    slot.overlaps.emplace(schedule_, role_, grid_.number(), at);
    slot.exchange = {};
    for (const Overlap& overlap : slot.overlaps->at_home())
      slot.exchange.sends.push_back(parcel(home_, overlap));
    for (const Overlap& overlap : slot.overlaps->in_block())
      slot.exchange.receives.push_back(parcel(block, overlap));
    slot.collective = grid_.all_to_all(role_, slot.exchange);
  }

  G& grid_;
  const Schedule& schedule_;
  const Kernel<T>& kernel_;
  Role role_;
  View<const T> home_;
  Index stay_;
  std::vector<Slot> slots_;
  Index started_ = 0;
};

}  // namespace weft
