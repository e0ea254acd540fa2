// A view of which only some diagonals count: a triangle, or any block of one.
#pragma once

#include "api/weft/types.hpp"
#include "gemm/view.hpp"

namespace weft {

constexpr Triangle opposite(Triangle triangle) {
  return triangle == Triangle::lower ? Triangle::upper : Triangle::lower;
}

/// The entries with `least` ≤ row − col ≤ `most`.
template <class T>
struct Band : View<T> {
  static constexpr Index unbounded = Index{1} << 60;

  Index least = -unbounded;
  Index most = unbounded;

  static Band of(const View<T>& square, Triangle triangle) {
    return triangle == Triangle::lower ? Band{square, 0, unbounded} : Band{square, -unbounded, 0};
  }

  Band block(Range row_range, Range col_range) const {
    const Index shift = row_range.begin - col_range.begin;
    return {View<T>::block(row_range, col_range), least - shift, most - shift};
  }
  Band transposed() const { return {View<T>::transposed(), -most, -least}; }

  bool is_whole() const { return least <= 1 - this->cols && most >= this->rows - 1; }
  bool is_empty() const { return least >= this->rows || most <= -this->cols; }

  /// The rows that have an entry in any of these columns.
  Range rows_in(Range col_range) const {
    const Index begin = std::clamp<Index>(col_range.begin + least, 0, this->rows);
    return {begin, std::clamp(col_range.end() + most, begin, this->rows) - begin};
  }
};

/// The rows of the tiles, `mr` high, that have an entry in these columns. It is one tile, if none has.
template <class T>
Range tiled_rows(const Band<T>& band, Range cols, Index mr) {
  const Range rows = band.rows_in(cols);
  const Index begin = rows.size == 0 ? 0 : rows.begin / mr * mr;
  return {begin, std::min(rows.size == 0 ? mr : round_up(rows.end(), mr), band.rows) - begin};
}

template <class T>
Range tiled_rows(const View<T>& view, Range /*cols*/, Index /*mr*/) {
  return {0, view.rows};
}

template <class T, class Visit>
void for_each_entry(const Band<T>& band, Visit&& visit) {
  for (Index col = 0; col < band.cols; ++col) {
    const Range rows = band.rows_in({col, 1});
    for (Index row = rows.begin; row < rows.end(); ++row) visit(row, col);
  }
}

/// Copies the entries that lie within `band`, as they are stored, between two views of its shape.
template <class T, class U>
void copy_within(const Band<U>& band, const View<const std::type_identity_t<T>>& from, const View<T>& to) {
  for_each_entry(band, [&](Index row, Index col) { to(row, col) = from(row, col); });
}

}  // namespace weft
