// Strided views of matrices, and the product of three of them.
#pragma once

#include <cstdlib>
#include <type_traits>

#include "model/dtype.hpp"
#include "model/work.hpp"

namespace weft {

/// A place in a buffer. Timing uses `buffer` and `offset` alone; `base` is null when only time is simulated.
template <class T>
struct Address {
  T* base = nullptr;
  Index offset = 0;
  Index buffer = 0;

  T* get() const { return base + offset; }
  Address operator+(Index elements) const { return {base, offset + elements, buffer}; }
  operator Address<const T>() const { return {base, offset, buffer}; }
};

template <class T>
struct View {
  Address<T> origin;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 1;
  Index col_stride = 0;
  bool conjugated = false;  ///< products use the conjugates of the stored entries

  static View column_major(Address<T> origin, Index rows, Index cols) {
    return {origin, rows, cols, 1, rows};
  }

  Address<T> at(Index row, Index col) const { return origin + (row * row_stride + col * col_stride); }
  T& operator()(Index row, Index col) const { return *at(row, col).get(); }

  View block(Range row_range, Range col_range) const {
    return {at(row_range.begin, col_range.begin),
            row_range.size,
            col_range.size,
            row_stride,
            col_stride,
            conjugated};
  }
  View transposed() const { return {origin, cols, rows, col_stride, row_stride, conjugated}; }
  View adjoint() const {
    return {origin, cols, rows, col_stride, row_stride, is_complex<std::remove_const_t<T>> && !conjugated};
  }
  Region region() const { return {origin.buffer, origin.offset, rows, cols, row_stride, col_stride}; }

  /// Whether walking down a column, rather than along a row, is the short way through memory.
  bool runs_down_columns() const {
    return cols == 1 || (rows != 1 && std::abs(row_stride) <= std::abs(col_stride));
  }

  operator View<const T>() const { return {origin, rows, cols, row_stride, col_stride, conjugated}; }
};

/// Calls `visit(row, col)` for each entry, in the order in which `view` stores them.
template <class T, class Visit>
void for_each_entry(const View<T>& view, Visit&& visit) {
  if (view.runs_down_columns()) {
    for (Index col = 0; col < view.cols; ++col) {
      for (Index row = 0; row < view.rows; ++row) visit(row, col);
    }
  } else {
    for (Index row = 0; row < view.rows; ++row) {
      for (Index col = 0; col < view.cols; ++col) visit(row, col);
    }
  }
}

/// Copies the stored entries, conjugated or not, as they are.
template <class T>
void copy(View<const std::type_identity_t<T>> from, View<T> to) {
  for_each_entry(from, [&](Index row, Index col) { to(row, col) = from(row, col); });
}

/// c ← alpha·a·b + beta·c.
template <class T>
struct Product {
  Accumulator<T> alpha;
  View<const T> a;
  View<const T> b;
  Accumulator<T> beta;
  View<T> c;

  /// The work to do: when alpha is zero, A and B are not read.
  Shape shape() const { return {c.rows, c.cols, alpha == Accumulator<T>{} ? 0 : a.cols}; }
  Product block(Range rows, Range cols) const {
    return {alpha, a.block(rows, {0, a.cols}), b.block({0, a.cols}, cols), beta, c.block(rows, cols)};
  }
  Product transposed() const { return {alpha, b.transposed(), a.transposed(), beta, c.transposed()}; }
};

}  // namespace weft
