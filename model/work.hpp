// Descriptions of the steps that a node performs: what a simulated node is charged for.
#pragma once

#include "model/index.hpp"

namespace weft {

/// Elements of one of a node's buffers. Two regions with equal buffer and offset are the same data.
struct Region {
  Index buffer = 0;
  Index offset = 0;
  Index elements = 0;
};

/// Copy `from` into the order in which the micro-kernel reads it.
struct PackWork {
  Index width = 1;  ///< of a micro-panel
  Region from;
  Region to;
};

/// One micro-kernel call: c ← alpha·a·b + beta·c, on `shape`.
struct TileWork {
  Shape shape;
  bool reads_c = true;
  Region a;
  Region b;
  Region c;
};

/// c ← beta·c: all there is to do when k or alpha is zero.
struct ScaleWork {
  bool reads_c = true;
  Region c;
};

/// One whole pass of the five loops. Under one plan, equal updates take equal time.
struct UpdateWork {
  Shape shape;
  bool reads_c = true;

  constexpr bool operator==(const UpdateWork&) const = default;
};

}  // namespace weft
