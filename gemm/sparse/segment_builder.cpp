#include "gemm/sparse/segment_builder.hpp"

#include <bit>
#include <cstring>
#include <numeric>

#include "model/footprint.hpp"

namespace weft {
namespace {

constexpr Index long_row = 128;    // fills vectors by itself, and keeps its reads of x together
constexpr Index spare_bytes = 64;  // a block's last load may run past its values

template <class T>
constexpr T padding = -T{};  // in both parts, if it is complex

/// Without a negative zero, which would pass for padding.
template <class T>
T as_stored(T value) {
  if constexpr (is_complex<T>) {
    return {as_stored(value.real()), as_stored(value.imag())};
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const auto bits = std::bit_cast<Bits>(value);
    return std::bit_cast<T>(bits == std::bit_cast<Bits>(padding<T>) ? Bits{0} : bits);
  }
}

}  // namespace

template <class T>
std::vector<Range> cut_into_segments(const Csr<T>& matrix, const SparseForm& form, Index weight) {
  const Index unit = form.unit(bytes_of<T>);
  std::vector<Range> all;
  for (Index row = 0; row < matrix.rows; row = all.back().end()) {
    const Index wanted = matrix.row_after(matrix.weight_before(row) + weight, row) - row;
    const bool is_last = row + wanted == matrix.rows;
    all.push_back(
        trip_at(row, std::min(is_last ? wanted : whole_units(wanted, unit), max_segment_rows), matrix.rows));
  }
  return all;
}

template <class T>
Segment SegmentBuilder<T>::build(const Csr<T>& matrix, Range rows, const SparseForm& form) {
  rows_.load(matrix, rows);
  segment_ = {};
  segment_.rows = rows;
  segment_.cols = rows_.cols();
  segment_.wide = segment_.cols.size > 1 << 16;
  entries_on_diagonals_ = values_.size = words_.size = shorts_.size = 0;
  if (form.format == SparseFormat::sliced_ellpack) {
    add_slices(form.seeks_diagonals);
  } else if (form.format == SparseFormat::block_csr && segment_.cols.size >= form.side) {
    segment_.side = form.side;
    [&]<std::size_t... Which>(std::index_sequence<Which...>) {
      for (Index first = 0; first < rows.size; first += form.side)
        ((form.side == block_sides[Which] ? add_block_row<block_sides[Which]>(first) : void()), ...);
    }
    (std::make_index_sequence<block_sides.size()>{});
    segment_.padded = values_.size > rows_.start(rows.size);
    std::fill_n(values_.take(spare_bytes / bytes_of<T>), spare_bytes / bytes_of<T>, T{});
  } else {
    for (Index row = 0; row < rows.size; ++row) add_plain(row);
  }
  segment_.words_at = values_.size * bytes_of<T>;
  segment_.shorts_at = segment_.words_at + 4 * words_.size;
  segment_.bytes = round_up(segment_.shorts_at + 2 * shorts_.size, buffer_alignment);
  return segment_;
}

template <class T>
Segment SegmentBuilder<T>::placed_at(std::byte* to) const {
  Segment placed = segment_;
  placed.data = to;
  std::copy_n(values_.data(), values_.size, reinterpret_cast<T*>(to));
  std::copy_n(words_.data(), words_.size, reinterpret_cast<std::uint32_t*>(to + placed.words_at));
  std::copy_n(shorts_.data(), shorts_.size, reinterpret_cast<std::uint16_t*>(to + placed.shorts_at));
  return placed;
}

/// The rows that lie on no diagonals are sorted by length, so that a slice needs little padding.
template <class T>
void SegmentBuilder<T>::add_slices(bool seeks_diagonals) {
  std::array<std::uint16_t, max_segment_rows> rest;
  Index count = 0;
  for (Index first = 0; first < segment_.rows.size; first += height) {
    const Range slice = trip_at(first, height, segment_.rows.size);
    const Index entries = rows_.start(slice.end()) - rows_.start(first);
    if (seeks_diagonals && slice.size == height && entries > 0 &&
        (add_if_diagonal(first) || add_if_nearly_diagonal(first))) {
      ++segment_.diagonal.count;
      entries_on_diagonals_ += entries;
      continue;
    }
    for (Index row = first; row < slice.end(); ++row) rest[count++] = static_cast<std::uint16_t>(row);
  }
  const auto rank_of = [&](Index row) { return long_row - std::min(rows_.length(row), long_row); };
  std::array<std::uint16_t, long_row + 2> places{};
  for (Index at = 0; at < count; ++at) ++places[rank_of(rest[at]) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::array<std::uint16_t, max_segment_rows> sorted;
  for (Index at = 0; at < count; ++at) sorted[places[rank_of(rest[at])]++] = rest[at];

  Index alone = 0;
  for (Index at = 0, end = places[long_row - 1]; at < end;) {
    const Range slice = trip_at(at, height, end);
    const Index longest = rows_.length(sorted[at]);
    Index entries = 0;
    for (Index row = at; row < slice.end(); ++row) entries += rows_.length(sorted[row]);
    if (longest >= long_row || 3 * (entries + height) < 2 * longest * height) {
      rest[alone++] = sorted[at++];
    } else {
      add_gathered(&sorted[at], slice.size);
      at = slice.end();
    }
  }
  for (Index at = 0; at < alone; ++at) add_plain(rest[at]);
}

/// If each row is the one before it, moved on by a column.
template <class T>
bool SegmentBuilder<T>::add_if_diagonal(Index first) {
  const Index steps = rows_.length(first);
  const Index start = rows_.start(first);
  for (Index i = 1; i < height; ++i) {
    if (rows_.length(first + i) != steps) return false;
  }
  const std::int32_t* const columns = rows_.columns() + start;
  std::int32_t differs = 0;
#pragma omp simd reduction(| : differs)
  for (Index at = steps; at < steps * height; ++at) differs |= (columns[at] - columns[at - steps]) ^ 1;
  if (differs != 0) return false;
  words_.add(first);
  words_.add(steps);
  std::uint32_t* const codes = words_.take(steps);
  T* to = values_.take(steps * height);
  for (Index step = 0; step < steps; ++step) {
    codes[step] = static_cast<std::uint32_t>(columns[step] - segment_.cols.begin);
    const T* const from = rows_.values() + start + step;
#pragma GCC unroll 16
    for (Index i = 0; i < height; ++i) *to++ = as_stored(from[i * steps]);
  }
  segment_.diagonal.steps += steps;
  return true;
}

/// If little padding would make it so, as at the edge of a stencil's grid.
template <class T>
bool SegmentBuilder<T>::add_if_nearly_diagonal(Index first) {
  const Index entries = rows_.start(first + height) - rows_.start(first);
  const Index most_steps = 3 * entries / 2 / height;
  const Index words_before = words_.size;
  const Index values_before = values_.size;
  std::array<Index, height> next;
  for (Index i = 0; i < height; ++i) next[i] = rows_.start(first + i);
  const auto code_of = [&](Index i) {
    return next[i] < rows_.start(first + i + 1) ? rows_.columns()[next[i]] - i - segment_.cols.begin
                                                : max_extent;
  };
  std::array<Index, height> heads;
  for (Index i = 0; i < height; ++i) heads[i] = code_of(i);
  words_.add(first);
  words_.add(0);
  Index steps = 0;
  for (Index code = 0; (code = std::ranges::min(heads)) != max_extent; ++steps) {
    if (steps == most_steps || code < 0 || code + height > segment_.cols.size) {
      words_.size = words_before;
      values_.size = values_before;
      return false;
    }
    words_.add(code);
    T* const to = values_.take(height);
    for (Index i = 0; i < height; ++i) {
      to[i] = padding<T>;
      if (heads[i] != code) continue;
      to[i] = as_stored(rows_.values()[next[i]++]);
      heads[i] = code_of(i);
    }
  }
  words_.data()[words_before + 1] = static_cast<std::uint32_t>(steps);
  segment_.diagonal.steps += steps;
  return true;
}

template <class T>
template <class Use>
void SegmentBuilder<T>::with_codes(Index count, Use use) {
  segment_.wide ? use(words_.take(count)) : use(shorts_.take(count));
}

/// The first row is the longest. Spare lanes store their sums past the segment's last row.
template <class T>
void SegmentBuilder<T>::add_gathered(const std::uint16_t* rows, Index count) {
  const Index steps = rows_.length(rows[0]);
  const Index base = segment_.cols.begin;
  words_.add(steps);
  std::uint16_t* const names = shorts_.take(height);
  for (Index i = 0; i < height; ++i)
    names[i] = i < count ? rows[i] : static_cast<std::uint16_t>(segment_.rows.size);
  T* const to = values_.take(steps * height);
  with_codes(steps * height, [&]<class Code>(Code* codes) {
    for (Index i = 0; i < height; ++i) {
      const Index start = rows_.start(rows[i < count ? i : 0]);
      const Index length = i < count ? rows_.length(rows[i]) : 0;
      const std::int32_t* const columns = rows_.columns() + start;
      const T* const from = rows_.values() + start;
      for (Index step = 0; step < length; ++step) {
        codes[step * height + i] = static_cast<Code>(columns[step] - base);
        to[step * height + i] = as_stored(from[step]);
      }
      for (Index step = length; step < steps; ++step) {
        codes[step * height + i] = static_cast<Code>(columns[0] - base);
        to[step * height + i] = padding<T>;
      }
    }
  });
  ++segment_.gathered.count;
  segment_.gathered.steps += steps;
}

template <class T>
void SegmentBuilder<T>::add_plain(Index row) {
  const Index length = rows_.length(row);
  if (length == 0) return;
  words_.add(length);
  shorts_.add(row);
  std::copy_n(rows_.values() + rows_.start(row), length, values_.take(length));
  with_codes(length, [&, columns = rows_.columns() + rows_.start(row)]<class Code>(Code* codes) {
    const auto base = static_cast<std::int32_t>(segment_.cols.begin);
#pragma omp simd
    for (Index at = 0; at < length; ++at) codes[at] = static_cast<Code>(columns[at] - base);
  });
  ++segment_.plain.count;
  segment_.plain.steps += length;
}

/// Each block starts at the first column that is not yet covered, which need not be a multiple of its side.
template <class T>
template <int Side>
void SegmentBuilder<T>::add_block_row(Index first) {
  const std::int32_t* const columns = rows_.columns();
  const T* const values = rows_.values();
  std::array<Index, Side + 1> starts;
  for (Index i = 0; i <= Side; ++i) starts[i] = rows_.start(std::min(first + i, segment_.rows.size));
  std::array<Index, Side + 1> next = starts;
  const Index header = words_.size;
  words_.add(0);
  for (;;) {
    Index col = max_extent;
#pragma GCC unroll 8
    for (Index i = 0; i < Side; ++i)
      col = next[i] < starts[i + 1] ? std::min<Index>(col, columns[next[i]]) : col;
    if (col == max_extent) break;
    col = std::min(col, segment_.cols.end() - Side);
    words_.add(col - segment_.cols.begin);
    T* const block = values_.take(Side * Side);
    for (Index i = 0; i < Side; ++i) {
      Index& at = next[i];
      const bool is_full = at + Side <= starts[i + 1] && columns[at + Side - 1] == col + Side - 1;
#pragma GCC unroll 8
      for (Index j = 0; j < Side; ++j) block[j * Side + i] = is_full ? as_stored(values[at + j]) : padding<T>;
      if (is_full) at += Side;
      for (; !is_full && at < starts[i + 1] && columns[at] < col + Side; ++at)
        block[(columns[at] - col) * Side + i] = as_stored(values[at]);
    }
  }
  const Index steps = words_.size - header - 1;
  words_.data()[header] = static_cast<std::uint32_t>(steps);
  ++segment_.blocked.count;
  segment_.blocked.steps += steps;
}

#define WEFT_INSTANTIATE(T)                                                               \
  template std::vector<Range> cut_into_segments(const Csr<T>&, const SparseForm&, Index); \
  template class SegmentBuilder<T>;
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
