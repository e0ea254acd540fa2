// Where the blocks of one step meet an operand's homes: who has which entries for whom.
#pragma once

#include <vector>

#include "distribution/schedule.hpp"
#include "distribution/selection.hpp"

namespace weft {

struct Overlap {
  Index peer = 0;
  Picks rows;
  Picks cols;
};

/// One node's side of every overlap that is not empty, in the order of the peers. Its picks point into it.
class Overlaps {
 public:
  Overlaps(const Schedule& schedule, Role role, Index node, const Trips& at);
  Overlaps(const Overlaps&) = delete;
  Overlaps& operator=(const Overlaps&) = delete;

  /// Places in this node's block, by the peer whose home they are.
  const std::vector<Overlap>& in_block() const { return in_block_; }

  /// Places in this node's view of the home, by the peer in whose block they are.
  const std::vector<Overlap>& at_home() const { return at_home_; }

 private:
  struct Lists {
    std::vector<std::vector<Index>> all;
    Index home_parts = 0;

    std::vector<Index>& in_block(Index home_part) { return all[static_cast<std::size_t>(home_part)]; }
    std::vector<Index>& at_home(Index work_part) { return in_block(home_parts + work_part); }
  };

  static Lists lists_along(const Schedule& schedule, const Axis& home, Dimension axis, Index node,
                           Index trip);

  Lists rows_;
  Lists cols_;
  std::vector<Overlap> in_block_;
  std::vector<Overlap> at_home_;
};

/// Some of a node's share of an operand, within a view of the whole matrix.
class HomePiece {
 public:
  /// `rows` and `cols` count within the share.
  HomePiece(const Schedule& schedule, Role role, Index node, Range rows, Range cols);

  template <class T>
  Selection<T> of(const View<T>& home) const {
    return {home, Picks::of(rows_), Picks::of(cols_)};
  }

 private:
  std::vector<Index> rows_;
  std::vector<Index> cols_;
};

}  // namespace weft
