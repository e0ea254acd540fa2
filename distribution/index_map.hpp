// How the indices of one matrix axis are dealt to the rows or columns of a grid.
#pragma once

#include "model/index.hpp"

namespace weft {

/// Indices `first`, `first + step`, …, which their owner stores side by side at `local`.
struct IndexRun {
  Index first = 0;
  Index step = 1;
  Range local;
};

/// The elemental map: index i lives on part i mod g, at local index i div g.
class IndexMap {
 public:
  explicit constexpr IndexMap(Index parts) : parts_(parts) {}

  constexpr Index parts() const { return parts_; }
  constexpr Index owner(Index index) const { return index % parts_; }
  constexpr Index local(Index index) const { return index / parts_; }

  /// How many of the indices below `extent` belong to `part`.
  constexpr Index count(Index part, Index extent) const { return (extent - part + parts_ - 1) / parts_; }

  /// The indices in `range` that belong to `part`.
  constexpr IndexRun run(Index part, Range range) const {
    const Index before = count(part, range.begin);
    return {part + before * parts_, parts_, {before, count(part, range.end()) - before}};
  }

 private:
  Index parts_;
};

}  // namespace weft
