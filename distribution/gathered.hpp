// A panel as an all-gather leaves it: one piece from each sender, so that k is out of order.
//
// On a 2 × 3 grid, A's columns arrive as 0,3,1,4,2,5 and B's rows as 0,2,4,1,3,5. Packing reads the pieces
// where they lie and puts each k in its place, so nothing is unpacked first.
#pragma once

#include <vector>

#include "distribution/index_map.hpp"
#include "gemm/panels.hpp"

namespace weft {

/// Sender t's piece is a column-major matrix of `rows` rows, and follows sender t − 1's.
template <class T>
struct Gathered {
  Address<T> buffer;
  Index rows = 0;
  Range panel;  ///< which k it holds
  IndexMap senders{1};
  bool conjugate = false;

  Index depth() const { return panel.size; }
  bool conjugated() const { return conjugate; }

  /// Each sender's elements of the buffer.
  std::vector<Range> pieces() const {
    std::vector<Range> all(static_cast<std::size_t>(senders.parts()));
    Index sender = 0;
    Index begin = 0;
    for (Range& piece : all) {
      piece = {begin, rows * senders.run(sender++, panel).local.size};
      begin = piece.end();
    }
    return all;
  }

  template <class Visit>
  void for_each_run(Range row_range, Range depth, Visit&& visit) const {
    const Range wanted{panel.begin + depth.begin, depth.size};
    Address<const T> piece = buffer;
    for (Index sender = 0; sender < senders.parts(); ++sender) {
      const Range sent = senders.run(sender, panel).local;
      const IndexRun run = senders.run(sender, wanted);
      const Range columns{run.local.begin - sent.begin, run.local.size};
      if (columns.size > 0) {
        visit(Run<T>{View<const T>::column_major(piece, rows, sent.size).block(row_range, columns),
                     run.first - wanted.begin, run.step});
      }
      piece = piece + rows * sent.size;
    }
  }
};

}  // namespace weft
