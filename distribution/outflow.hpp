// The blocks of C that a node sums into, and their way home.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "distribution/grid.hpp"
#include "distribution/overlaps.hpp"

namespace weft {

template <class T, Grid<T> G>
class Outflow {
 public:
  /// `home` is this node's view of C. The buffers come from `node`.
  template <Node N>
  Outflow(G& grid, N& node, const Schedule& schedule, T beta, View<T> home)
      : grid_(grid),
        schedule_(schedule),
        beta_(beta),
        home_(home),
        stay_(schedule.stay(Role::c)),
        kept_(schedule.route(Role::c) == Route::kept),
        slots_(static_cast<std::size_t>(schedule.slots(Role::c))) {
    if (schedule.is_in_place(Role::c)) return;
    for (Slot& slot : slots_) {
      slot.buffer = node.template scratch<T>(schedule.block_elements(Role::c));
      if (!kept_ && !schedule.is_placed(Role::c))
        slot.piece_buffer = node.template scratch<T>(schedule.piece_elements(Role::c));
    }
  }

  /// If `step` begins a block, frees a buffer for it and starts to fetch what it needs.
  void open(Index step) {
    if (step % stay_ != 0) return;
    Slot& slot = slot_of(step);
    retire(slot);
    slot.at = schedule_.trips_at(step);
    slot.beta = slot.at.k == 0 ? beta_ : T{1};
    slot.rows = schedule_.own_trip(m_axis, grid_.number(), slot.at);
    slot.cols = schedule_.own_trip(n_axis, grid_.number(), slot.at);
    slot.block = schedule_.is_in_place(Role::c)
                     ? home_.block(slot.rows, slot.cols)
                     : View<T>::column_major(slot.buffer, slot.rows.size, slot.cols.size);
    if (kept_ && slot.beta != T{0}) slot.pending = move_kept(slot, true);
  }

  const View<T>& await(Index step) {
    Slot& slot = slot_of(step);
    wait_for(slot.pending);
    return slot.block;
  }

  /// What the update of `step` multiplies its block by. A partial sum starts from nothing.
  T beta(Index step) { return step % stay_ != 0 ? T{1} : kept_ ? slot_of(step).beta : T{0}; }

  /// If `step` ends a block, sends it on its way. The last step waits until all are home.
  void close(Index step) {
    if ((step + 1) % stay_ != 0) return;
    Slot& slot = slot_of(step);
    slot.pending = kept_ ? move_kept(slot, false) : start_sum(slot);
    if (step + 1 < schedule_.steps()) return;
    for (Index later = 1; later <= std::ssize(slots_); ++later) retire(slot_of(step + later * stay_));
    wait_for(last_store_);
  }

 private:
  using Pending = std::optional<typename G::Pending>;

  struct Slot {
    Address<T> buffer, piece_buffer;
    Trips at;
    T beta{};
    Range rows, cols;
    View<T> block;
    std::shared_ptr<const Overlaps> overlaps;
    Exchange<T> exchange;
    std::optional<Selection<T>> piece_at_home;  // if this node's part of the sum must be stored
    Pending pending;
  };

  Slot& slot_of(Index step) { return slots_[static_cast<std::size_t>(step / stay_) % slots_.size()]; }

  void wait_for(Pending& pending) {
    if (pending) grid_.wait(*pending);
    pending.reset();
  }

  Pending move_kept(const Slot& slot, bool inwards) {
    if (schedule_.is_in_place(Role::c)) return {};
    const auto copy = [this, inwards, rows = slot.rows, cols = slot.cols,
                       block = Selection<T>::all(slot.block)] {
      const HomePiece piece(schedule_, Role::c, grid_.number(), rows, cols);
      inwards ? land<T>(piece.of(home_), block) : land<T>(block, piece.of(home_));
    };
    const Index elements = slot.rows.size * slot.cols.size;
    return inwards ? grid_.fetch(Role::c, elements, copy) : grid_.store(Role::c, elements, copy);
  }

  static Selection<T> piece_of(const Slot& slot) {
    return Selection<T>::all(View<T>::column_major(slot.piece_buffer, slot.piece_at_home->rows.count,
                                                   slot.piece_at_home->cols.count));
  }

  /// Each entry's owner scales it by beta as the first partial sum lands.
  Pending start_sum(Slot& slot) {
    slot.overlaps = std::make_shared<const Overlaps>(schedule_, Role::c, grid_.number(), slot.at);
    slot.exchange = {};
    for (const Overlap& overlap : slot.overlaps->in_block())
      slot.exchange.sends.push_back({overlap.peer, {slot.block, overlap.rows, overlap.cols}});
    const Deal& terms = schedule_.work(k_axis);
    Index first_term = terms.map.parts();
    for (const Overlap& overlap : slot.overlaps->at_home())
      first_term = std::min(first_term, terms.part_of(overlap.peer));
    for (const Overlap& overlap : slot.overlaps->at_home()) {
      Selection<T> target{home_, overlap.rows, overlap.cols};
      if (!schedule_.is_placed(Role::c)) {
        slot.piece_at_home = target;
        target = piece_of(slot);
      }
      slot.exchange.receives.push_back(
          {overlap.peer, target, terms.part_of(overlap.peer) == first_term ? slot.beta : T{1}});
    }
    if (slot.piece_at_home && slot.beta != T{0}) {
      grid_.fetch(Role::c, slot.piece_at_home->elements(),
                  [from = *slot.piece_at_home, to = piece_of(slot)] { land<T>(from, to); });
    }
    return grid_.all_to_all(Role::c, slot.exchange);
  }

  void retire(Slot& slot) {
    wait_for(slot.pending);
    if (!slot.piece_at_home) return;
    // The copy outlives the slot's turn, so it keeps the lists that its picks point into.
    last_store_ = grid_.store(
        Role::c, slot.piece_at_home->elements(),
        [from = piece_of(slot), to = *slot.piece_at_home, lists = slot.overlaps] { land<T>(from, to); });
    slot.piece_at_home.reset();
  }

  G& grid_;
  const Schedule& schedule_;
  T beta_;
  View<T> home_;
  Index stay_;
  bool kept_;
  std::vector<Slot> slots_;
  Pending last_store_;
};

}  // namespace weft
