// Turns a run of a matrix's rows into a segment, in any of the three forms.
#pragma once

#include <utility>

#include "api/weft/sparse_format.hpp"
#include "gemm/sparse/csr.hpp"
#include "model/segment.hpp"

namespace weft {

struct SparseForm {
  SparseFormat format = SparseFormat::csr;
  int side = 0;                  ///< of a block
  bool seeks_diagonals = false;  ///< for slices; looking takes time where there are few

  /// Segments start at multiples of this.
  constexpr Index unit(Index element_bytes) const {
    return format == SparseFormat::csr         ? 1
           : format == SparseFormat::block_csr ? side
                                               : slice_bytes / element_bytes;
  }
};

/// Runs of rows of about equal weight, which is near `weight` unless one unit of rows has more.
template <class T>
std::vector<Range> cut_into_segments(const Csr<T>& matrix, const SparseForm& form, Index weight);

template <class T>
class SegmentBuilder {
 public:
  /// It has no data yet. Throws InputError if a column is out of range.
  Segment build(const Csr<T>& matrix, Range rows, const SparseForm& form);

  /// Gives the last one built its data, at `to`, which has room for its bytes.
  Segment placed_at(std::byte* to) const;

  const SortedRows<T>& rows() const { return rows_; }
  Index entries_on_diagonals() const { return entries_on_diagonals_; }

 private:
  /// An array that is filled from start to end, again and again.
  template <class U>
  class Stream {
   public:
    U* take(Index count) {
      if (size + count > std::ssize(room_)) room_.resize(static_cast<std::size_t>(2 * (size + count)));
      return room_.data() + std::exchange(size, size + count);
    }
    void add(Index value) { *take(1) = static_cast<U>(value); }
    U* data() { return room_.data(); }
    const U* data() const { return room_.data(); }

    Index size = 0;

   private:
    std::vector<U> room_;
  };

  static constexpr Index height = slice_bytes / bytes_of<T>;

  void add_slices(bool seeks_diagonals);
  bool add_if_diagonal(Index first);
  bool add_if_nearly_diagonal(Index first);
  void add_gathered(const std::uint16_t* rows, Index count);
  void add_plain(Index row);
  template <int Side>
  void add_block_row(Index first);
  template <class Use>
  void with_codes(Index count, Use use);

  SortedRows<T> rows_;
  Segment segment_;
  Index entries_on_diagonals_ = 0;
  Stream<T> values_;
  Stream<std::uint32_t> words_;
  Stream<std::uint16_t> shorts_;
};

}  // namespace weft
