// A matrix in compressed sparse rows as it was given, and a run of its rows once they have been checked.
#pragma once

#include <cstdint>
#include <vector>

#include "model/dtype.hpp"

namespace weft {

/// Of 32 or 64 bits.
struct Indices {
  const void* data = nullptr;
  bool wide = false;

  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    return wide ? visitor(static_cast<const std::int64_t*>(data))
                : visitor(static_cast<const std::int32_t*>(data));
  }
  Index operator[](Index at) const {
    return visit([at](const auto* all) -> Index { return all[at]; });
  }
};

/// A row's entries may be in any order, and share a column.
template <class T>
struct Csr {
  Index rows = 0;
  Index cols = 0;
  Indices starts;
  Indices columns;
  const T* values = nullptr;

  Index entries() const { return rows == 0 ? 0 : starts[rows] - starts[0]; }

  /// About the work of the rows before this one. A row costs as much as two entries.
  Index weight_before(Index row) const { return starts[row] - starts[0] + 2 * row; }

  /// The first row, from `least`, that has so much weight before it. At most `rows`.
  Index row_after(Index weight, Index least = 0) const {
    Index most = rows;
    while (least < most) {
      const Index middle = (least + most) / 2;
      weight_before(middle) < weight ? least = middle + 1 : most = middle;
    }
    return least;
  }
};

/// One that owns its arrays.
template <class T>
struct CsrMatrix {
  Index cols = 0;
  std::vector<Index> starts{0};
  std::vector<std::int32_t> columns;
  std::vector<T> values;

  Index rows() const { return std::ssize(starts) - 1; }
  Csr<T> view() const {
    return {rows(), cols, {starts.data(), true}, {columns.data(), false}, values.data()};
  }
};

/// Each row's columns rise strictly. It points into the matrix, unless that needs sorting or narrowing.
template <class T>
class SortedRows {
 public:
  /// The matrix's starts must not fall. Throws InputError if a column is out of range.
  void load(const Csr<T>& matrix, Range rows);

  const Range& cols() const { return cols_; }  ///< that have entries

  // Rows count from the first of these, and entries from its start.
  Index start(Index row) const { return copy_.starts[row]; }
  Index length(Index row) const { return start(row + 1) - start(row); }
  const std::int32_t* columns() const { return columns_; }
  const T* values() const { return values_; }

 private:
  template <class Int>
  void load(const Csr<T>& matrix, const Int* columns);
  void sort(const T* values);

  Range rows_;
  Range cols_;
  const std::int32_t* columns_ = nullptr;
  const T* values_ = nullptr;
  CsrMatrix<T> copy_;
};

}  // namespace weft
