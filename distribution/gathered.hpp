// A panel as an all-gather leaves it: one piece from each sender, so that k is out of order.
//
// On a 2 × 3 grid, A's columns arrive as 0,3,1,4,2,5 and B's rows as 0,2,4,1,3,5. Packing reads the pieces
// where they lie and puts each k in its place, so nothing is unpacked first.
#pragma once

#include <vector>

#include "distribution/index_map.hpp"
#include "gemm/panels.hpp"

namespace weft {

/// Sender t's columns follow sender t − 1's. With one sender, it is a plain matrix.
template <class T>
struct Gathered {
  View<const T> entries;
  Index first = 0;  ///< the least k that it holds
  IndexMap senders{1};

  Index depth() const { return entries.cols; }
  bool conjugated() const { return entries.conjugated; }

  /// Each sender's elements, if the columns are adjacent.
  std::vector<Range> pieces() const {
    std::vector<Range> all(static_cast<std::size_t>(senders.parts()));
    Index sender = 0;
    Index begin = 0;
    for (Range& piece : all) {
      piece = {begin, entries.rows * senders.locals(sender++, {first, depth()}).size};
      begin = piece.end();
    }
    return all;
  }

  template <class Visit>
  void for_each_run(Range rows, Range depth, Visit&& visit) const {
    const Range wanted{first + depth.begin, depth.size};
    for (Index sender = 0, column = 0; sender < senders.parts(); ++sender) {
      const Range sent = senders.locals(sender, {first, entries.cols});
      senders.for_each_run(sender, wanted, [&](const IndexRun& run) {
        View<const T> columns = entries.block(rows, {column + run.local - sent.begin, run.count});
        columns.col_stride *= run.local_step;
        visit(Run<T>{columns, run.first - wanted.begin, run.step});
      });
      column += sent.size;
    }
  }
};

}  // namespace weft
