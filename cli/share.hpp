// The entries of a matrix that one process holds: all of them, or an MPI rank's elemental share.
#pragma once

#include "gemm/view.hpp"

namespace weft::cli {

/// Indices `first`, `first + step`, … below `extent`.
struct Slice {
  Index extent = 0;
  Index first = 0;
  Index step = 1;

  Index count_below(Index end) const { return ceil_div(std::max<Index>(end - first, 0), step); }
  Index count() const { return count_below(extent); }
  Index operator[](Index local) const { return first + local * step; }

  Range locals(Range range) const {
    return {count_below(range.begin), count_below(range.end()) - count_below(range.begin)};
  }
  Slice within(Range range) const {
    return {range.size, (*this)[count_below(range.begin)] - range.begin, step};
  }
};

template <class T>
struct Share {
  View<T> entries;
  Slice rows{entries.rows};
  Slice cols{entries.cols};

  /// The ranges count in the whole matrix.
  Share block(Range row_range, Range col_range) const {
    return {entries.block(rows.locals(row_range), cols.locals(col_range)), rows.within(row_range),
            cols.within(col_range)};
  }
  Share transposed() const { return {entries.transposed(), cols, rows}; }

  /// Calls `visit(row, col, entry)`, counting in the whole matrix.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for_each_entry(entries, [&](Index i, Index j) { visit(rows[i], cols[j], entries(i, j)); });
  }

  operator Share<const T>() const { return {entries, rows, cols}; }
};

}  // namespace weft::cli
