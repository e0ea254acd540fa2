// Descriptions of the steps that a node performs: what a simulated node is charged for.
#pragma once

#include "model/index.hpp"

namespace weft {

/// A matrix in a node's memory: entry (i, j) is element offset + i·row_stride + j·col_stride of a buffer.
struct Region {
  Index buffer = 0;  ///< the buffer's address
  Index offset = 0;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;
  Index col_stride = 0;

  constexpr Index elements() const { return rows * cols; }
  constexpr bool operator==(const Region&) const = default;
};

/// Copy `from` into micro-panels, one after another. `to` is the first of them.
struct PackWork {
  Region from;
  Region to;
  Index panel_stride = 0;
};

/// One micro-kernel call: c ← alpha·a·b + beta·c, on `shape`. For each k it reads a column of `a` and one of
/// `b`, and at the end it updates `c`.
struct TileWork {
  Shape shape;
  bool reads_c = true;
  Region a;
  Region b;
  Region c;
};

/// c ← beta·c + added. With nothing added, it is all there is to do when k or alpha is zero.
struct ScaleWork {
  bool reads_c = true;
  Region c;
  Region added{};
};

/// The end of a reduce-scatter: so many terms are added to each entry.
struct SumWork {
  Index entries = 0;
  Index terms = 0;

  constexpr bool operator==(const SumWork&) const = default;
};

/// One whole pass of the five loops. Under one plan, equal updates take equal time.
struct UpdateWork {
  Shape shape;
  bool reads_c = true;
  Index problems = 1;  ///< of a batch, side by side

  constexpr bool operator==(const UpdateWork&) const = default;
};

}  // namespace weft
