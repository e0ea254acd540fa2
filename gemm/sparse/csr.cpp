#include "gemm/sparse/csr.hpp"

#include <utility>

#include "model/error.hpp"

namespace weft {

template <class T>
void SortedRows<T>::load(const Csr<T>& matrix, Range rows) {
  rows_ = rows;
  const Index first = matrix.starts[rows.begin];
  copy_.starts.resize(static_cast<std::size_t>(rows.size + 1));
  matrix.starts.visit([&](const auto* starts) {
    for (Index row = 0; row <= rows.size; ++row) copy_.starts[row] = starts[rows.begin + row] - first;
  });
  values_ = matrix.values + first;
  matrix.columns.visit([&](const auto* columns) { load(matrix, columns + first); });
}

template <class T>
template <class Int>
void SortedRows<T>::load(const Csr<T>& matrix, const Int* columns) {
  const Index entries = start(rows_.size);
  std::make_unsigned_t<Int> falls = 0;  // from one entry to the next, within a row
#pragma omp simd reduction(+ : falls)
  for (Index at = 1; at < entries; ++at) falls += columns[at] <= columns[at - 1] ? 1 : 0;
  Index least = max_extent;
  Index most = -1;
  for (Index row = 0; row < rows_.size; ++row) {
    if (length(row) == 0) continue;
    const Int* const first = columns + start(row);
    if (first != columns) falls -= first[0] <= first[-1] ? 1 : 0;
    least = std::min<Index>(least, first[0]);
    most = std::max<Index>(most, first[length(row) - 1]);
  }
  const bool is_sorted = falls == 0 && entries <= max_extent;
  for (Index row = 0; (!is_sorted || least < 0 || most >= matrix.cols) && row < rows_.size; ++row) {
    for (Index at = start(row); at < start(row + 1); ++at) {
      if (columns[at] < 0 || columns[at] >= matrix.cols) {
        throw InputError(
            "weft::SparseMatrix: row {} names column {}, but the matrix has {} columns; count rows and "
            "columns from 0",
            rows_.begin + row, columns[at], matrix.cols);
      }
      least = std::min<Index>(least, columns[at]);
      most = std::max<Index>(most, columns[at]);
    }
  }
  cols_ = entries > 0 ? Range{least, most + 1 - least} : Range{};
  if constexpr (sizeof(Int) == 4) columns_ = columns;
  if (sizeof(Int) == 4 && is_sorted) return;
  copy_.columns.assign(columns, columns + entries);
  columns_ = copy_.columns.data();
  if (!is_sorted) sort(values_);
}

/// Duplicates are added in the order in which they were given.
template <class T>
void SortedRows<T>::sort(const T* values) {
  std::vector<std::pair<std::int32_t, Index>> order;
  copy_.values.clear();
  for (Index row = 0, at = 0; row < rows_.size; ++row) {
    for (order.clear(); at < start(row + 1); ++at) order.emplace_back(copy_.columns[at], at);
    std::ranges::sort(order);
    for (std::int32_t last = -1; const auto& [column, from] : order) {
      if (std::exchange(last, column) == column) {
        copy_.values.back() += values[from];
      } else {
        copy_.columns[copy_.values.size()] = column;
        copy_.values.push_back(values[from]);
      }
    }
    copy_.starts[row + 1] = std::ssize(copy_.values);
  }
  values_ = copy_.values.data();
}

#define WEFT_INSTANTIATE(T) template class SortedRows<T>;
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
