// Some rows and columns of a matrix, and copying or adding one such selection to another.
#pragma once

#include <vector>

#include "gemm/view.hpp"
#include "model/dtype.hpp"

namespace weft {

/// Ascending indices: a range, or a list that someone else owns.
struct Picks {
  Index count = 0;
  Index first = 0;
  const Index* list = nullptr;

  static Picks of(const std::vector<Index>& indices) {
    if (indices.empty()) return {};
    const bool adjacent = indices.back() - indices.front() + 1 == std::ssize(indices);
    return {std::ssize(indices), indices.front(), adjacent ? nullptr : indices.data()};
  }

  Index operator[](Index position) const { return list != nullptr ? list[position] : first + position; }
  bool operator==(const Picks&) const = default;
};

template <class T>
struct Selection {
  View<T> matrix;
  Picks rows;
  Picks cols;

  static Selection all(const View<T>& matrix) { return {matrix, {matrix.rows}, {matrix.cols}}; }

  Index elements() const { return rows.count * cols.count; }
  Selection transposed() const { return {matrix.transposed(), cols, rows}; }

  /// Whether it is one stretch of memory, column by column.
  bool is_contiguous() const {
    return rows.list == nullptr && cols.list == nullptr && (matrix.row_stride == 1 || rows.count == 1) &&
           (matrix.col_stride == rows.count || cols.count == 1);
  }

  operator Selection<const T>() const { return {matrix, rows, cols}; }
};

/// to ← keep·to + from, on selections of one shape. If `keep` is zero, `to` is not read.
template <class T>
void land(const Selection<const std::type_identity_t<T>>& from, const Selection<T>& to, T keep = T{0});

}  // namespace weft
