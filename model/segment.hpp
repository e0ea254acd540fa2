// A run of a sparse matrix's rows, stored so that it can be copied anywhere and multiplied by itself.
//
// Its bytes are three arrays, each read once from start to end: values, 32-bit words and 16-bit shorts. They
// hold strips of rows, kind after kind:
//
//   kind       words                       shorts     a step has
//   diagonal   first row, steps, codes                one code, and a slice of values for neighbouring
//   columns gathered   steps                       its rows   a code and a value for each row of a slice
//   plain      steps                       its row    one code and one value
//   blocked    steps, codes                           one code, and a block's values, column by column
//
// A code is a column, counted from the segment's first. Those of gathered and plain strips follow in the
// shorts, or in the words if the segment is wide. Padding is −0.0, which no other value is.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/work.hpp"

namespace weft {

/// A step of a slice is one cache line of values.
inline constexpr Index slice_bytes = 64;
inline constexpr std::array block_sides{2, 3, 4, 5, 6, 8};

/// A multiple of every slice's height and every block's side.
inline constexpr Index max_segment_rows = 960;

struct Strips {
  Index count = 0;
  Index steps = 0;  ///< of them all
};

struct Segment {
  Range rows;
  Range cols;  ///< it reads no others of x
  Strips diagonal, gathered, plain, blocked;
  int side = 0;  ///< of a block
  bool wide = false;
  bool padded = false;  ///< some block is not full
  Index words_at = 0;   ///< in bytes
  Index shorts_at = 0;
  Index bytes = 0;
  const std::byte* data = nullptr;
};

/// y ← alpha·segment·x + beta·y, where a copy of the segment's bytes lies at `matrix`.
struct SegmentWork {
  const Segment* segment = nullptr;
  Index matrix = 0;
  Region x;  ///< the segment's columns
  Region y;  ///< its rows
  bool reads_y = false;
};

/// Calls `visit(values, columns)` with each run of x that is read, and how many values it meets.
template <class Visit>
void for_each_read(const Segment& segment, Index element_bytes, Visit&& visit) {
  const Index height = slice_bytes / element_bytes;
  const auto* words = reinterpret_cast<const std::uint32_t*>(segment.data + segment.words_at);
  const auto* shorts = reinterpret_cast<const std::uint16_t*>(segment.data + segment.shorts_at);
  const auto runs = [&](Index values, Index length) {
    for (Index steps = *words++; steps > 0; --steps) visit(values, Range{*words++, length});
  };
  const auto singles = [&](Index rows) {
    shorts += rows;
    for (Index codes = *words++ * rows; codes > 0; --codes)
      visit(1, Range{segment.wide ? *words++ : *shorts++, 1});
  };
  for (Index strip = 0; strip < segment.diagonal.count; ++strip) ++words, runs(height, height);
  for (Index strip = 0; strip < segment.gathered.count; ++strip) singles(height);
  for (Index strip = 0; strip < segment.plain.count; ++strip) singles(1);
  for (Index strip = 0; strip < segment.blocked.count; ++strip)
    runs(segment.side * segment.side, segment.side);
}

}  // namespace weft
