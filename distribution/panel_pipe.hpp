// The panels of one operand on their way to a node.
#pragma once

#include <deque>
#include <vector>

#include "distribution/gathered.hpp"
#include "distribution/grid.hpp"

namespace weft {

template <class T, Grid G>
class PanelPipe {
 public:
  /// `home` is this node's share of the operand, as rows × k. Takes one buffer from `node` for the panel
  /// being multiplied, and one for each panel of lookahead.
  template <Node N>
  PanelPipe(G& grid, N& node, const Plan& plan, Group group, View<const T> home, Index buffer_elements)
      : grid_(grid), group_(group), members_(members_of(group, plan.grid, grid.position())), home_(home) {
    for (Index slot = 0; slot <= plan.lookahead; ++slot) {
      buffers_.push_back(node.template scratch<T>(buffer_elements));
    }
  }

  /// Starts to fetch this node's piece of a panel, and to gather the others'.
  void start(Range rows, Range panel) {
    const IndexMap senders(members_.size);
    const Gathered<T> gathered{buffers_[started_++ % buffers_.size()], rows.size, panel, senders,
                               home_.conjugated};
    const std::vector<Range> pieces = gathered.pieces();
    const Range own = senders.run(members_.own, panel).local;
    const Address<T> own_piece = gathered.buffer + pieces[static_cast<std::size_t>(members_.own)].begin;
    in_flight_.push_back(
        {gathered, grid_.fetch(home_.block(rows, own), View<T>::column_major(own_piece, rows.size, own.size)),
         grid_.all_gather(group_, gathered.buffer, pieces)});
  }

  /// Waits for the oldest panel.
  Gathered<T> await() {
    const InFlight oldest = std::move(in_flight_.front());
    in_flight_.pop_front();
    grid_.wait(oldest.fetch);
    grid_.wait(oldest.gather);
    return oldest.panel;
  }

 private:
  struct InFlight {
    Gathered<T> panel;
    typename G::Pending fetch;
    typename G::Pending gather;
  };

  G& grid_;
  Group group_;
  Members members_;
  View<const T> home_;
  std::vector<Address<T>> buffers_;
  std::deque<InFlight> in_flight_;
  std::size_t started_ = 0;
};

}  // namespace weft
