// One pass over a dense matrix, for a matrix-vector product: what a simulated node is charged for.
#pragma once

#include "model/work.hpp"

namespace weft {

/// A matrix is always read down its columns. Each entry adds to its row's sum, to its column's, or to both.
enum class SweepForm { plain, turned, both };

/// Which entries of a block lie in a symmetric matrix's stored triangle: those whose `at` is positive, and on
/// the diagonal zero. In an elemental share the steps are the grid's sides, so the edge is a staircase.
struct Stairs {
  Index offset = 1;
  Index down = 0;
  Index across = 0;

  constexpr Index at(Index row, Index col) const { return offset + row * down + col * across; }

  /// Of the block that starts there, and takes every so many rows and columns.
  constexpr Stairs from(Index row, Index col, Index row_step = 1, Index col_step = 1) const {
    return {at(row, col), down * row_step, across * col_step};
  }

  /// Those of so many rows in which `at` is `least` or more.
  constexpr Range rows_with(Index least, Index col, Index rows) const {
    const Index excess = at(0, col) - least;
    if (down == 0) return {0, excess >= 0 ? rows : 0};
    const Index step = down > 0 ? down : -down;
    const Index distance = std::max<Index>(down > 0 ? -excess : excess + 1, 0);
    const Index edge = std::min(step == 1 ? distance : ceil_div(distance, step), rows);
    return down > 0 ? Range{edge, rows - edge} : Range{0, edge};
  }

  /// The rows in which any of these columns has a stored entry.
  constexpr Range rows_in(Range cols, Index rows) const {
    return rows_with(0, across > 0 ? cols.end() - 1 : cols.begin, rows);
  }

  /// The rows in which all of them have one that is off the diagonal.
  constexpr Range rows_within(Range cols, Index rows) const {
    return rows_with(1, across > 0 ? cols.begin : cols.end() - 1, rows);
  }

  constexpr Index entries(Index rows, Index cols) const {
    if (rows_within({0, cols}, rows).size == rows) return rows * cols;
    Index count = 0;
    for (Index col = 0; col < cols; ++col) count += rows_with(0, col, rows).size;
    return count;
  }
};

/// row_sums += a·by_col, and col_sums += aᵀ·by_row, as far as the form asks.
struct SweepWork {
  SweepForm form = SweepForm::plain;
  Stairs stairs;
  Region a;
  Region by_col;
  Region by_row;
  Region row_sums;
  Region col_sums;
};

}  // namespace weft
