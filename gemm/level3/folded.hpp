// The packing rule for a symmetric or Hermitian operand, of which one triangle is stored.
#pragma once

#include "gemm/band.hpp"
#include "gemm/panels.hpp"
#include "gemm/quick_copy.hpp"

namespace weft {

/// A rows × depth operand, or a block of one. A plain matrix is one whose band is unbounded.
template <class T>
struct Folded {
  Band<const T> stored;
  View<const T> mirror{};  ///< has the entries outside the band
  bool hermitian = false;
  bool broadcast = false;  ///< the tiles read it entry by entry, so it may lie either way

  static Folded of(const View<const T>& square, Triangle triangle, bool hermitian) {
    const View<const T> mirror = hermitian ? square.adjoint() : square.transposed();
    // Either is the whole matrix, and the one that runs down its columns is quicker to copy a triangle from.
    if (square.runs_down_columns()) return {Band<const T>::of(square, triangle), mirror, hermitian};
    return {Band<const T>::of(mirror, opposite(triangle)), square, hermitian};
  }

  Index depth() const { return stored.cols; }

  Folded block(Range rows, Range depth) const {
    return {stored.block(rows, depth), mirror.block(rows, depth), hermitian, broadcast};
  }

  /// Of a block that meets the diagonal. Its stored half runs the same way as this one's.
  Folded transposed() const {
    const Index shift = 2 * diagonal();
    return {{mirror.transposed(), stored.least - shift, stored.most - shift}, stored.transposed(), hermitian};
  }

  /// The row − col of the whole matrix's diagonal.
  Index diagonal() const {
    return std::abs(stored.least) < std::abs(stored.most) ? stored.least : stored.most;
  }
  bool meets_diagonal() const { return diagonal() > -stored.cols && diagonal() < stored.rows; }

  /// Writes every entry to `to`, whose rows are adjacent, conjugated or not as `stored` is.
  void unfold(const Kernel<T>& kernel, const View<T>& to) const {
    const Range rows{0, stored.rows};
    const Index begin = std::clamp<Index>(stored.rows - 1 - stored.most, 0, stored.cols);
    const Range plain{begin, std::clamp(1 - stored.least, begin, stored.cols) - begin};
    const Range rest{begin == 0 ? plain.size : 0, stored.cols - plain.size};
    copy_quickly<T>(kernel, stored.block(rows, plain), to.block(rows, plain));
    copy_quickly(kernel, mirror.block(rows, rest), to.block(rows, rest));
    if constexpr (is_complex<T>) {
      if (hermitian) conjugate(to.block(rows, rest));
    }
    const Range crossed = stored.block(rows, rest).transposed().rows_in(rows);
    const Range edge{rest.begin + crossed.begin, crossed.size};
    copy_within(kernel, stored.block(rows, edge), to.block(rows, edge));
    if constexpr (is_complex<T>) {
      const Range real_ones = Band<T>{to, diagonal(), diagonal()}.rows_in({0, to.cols});
      for (Index i = real_ones.begin; hermitian && i < real_ones.end(); ++i) to(i, i - diagonal()).imag(0);
    }
  }

 private:
  static void copy_within(const Kernel<T>& kernel, Band<const T> from, const View<T>& to) {
    if (from.row_stride != 1) return weft::copy_within(from, from, to);
    from.conjugated = false;
    kernel.merge(1, from, 0, {to, from.least, from.most});
  }

  static void conjugate(View<T> matrix) {
    if (matrix.col_stride == matrix.rows)
      matrix = View<T>::column_major(matrix.origin, matrix.rows * matrix.cols, 1);
    for (Index col = 0; col < matrix.cols; ++col) {
      Real<T>* const parts = reinterpret_cast<Real<T>*>(matrix.at(0, col).get());
#pragma omp simd
      for (Index i = 0; i < matrix.rows; ++i) {
        parts[2 * i] = +parts[2 * i];
        parts[2 * i + 1] = -parts[2 * i + 1];
      }
    }
  }
};

/// A block that lies to one side of the diagonal is a plain matrix. The others are unfolded into
/// micro-panels.
template <class T, Node N>
Panels<T> stage(N& node, const NestPlan& plan, const Kernel<T>& kernel, const Folded<T>& operand, Range rows,
                Range depth, Index tile_side, bool pack) {
  const Folded<T> block = operand.block(rows, depth);
  if (!block.meets_diagonal()) {
    const View<const T>& plain = block.stored.is_empty() ? block.mirror : block.stored;
    // The plan packs it for the sake of its other blocks, but a tile reads whole columns as quickly in place.
    if (operand.broadcast && operand.meets_diagonal() && plain.col_stride == 1) pack = false;
    return stage(node, plan, kernel, Whole<T>{plain}, {0, rows.size}, {0, depth.size}, tile_side, pack);
  }
  const Index width = panel_width(tile_side, rows.size);
  const Address<T> packed = node.template scratch<T>(round_up(rows.size, width) * depth.size);
  if (operand.broadcast) {  // whole columns are much quicker to unfold than narrow panels
    const Folded<T> turned = block.transposed();
    turned.unfold(kernel, View<T>::column_major(packed, depth.size, rows.size));
    return {packed, depth.size, depth.size, depth.size, 1, turned.stored.conjugated};
  }
  for (Index first = 0; first < rows.size; first += width) {
    const Range panel = trip_at(first, width, rows.size);
    block.block(panel, {0, depth.size})
        .unfold(kernel, {packed + first * depth.size, panel.size, depth.size, 1, width});
  }
  return {packed, depth.size, depth.size, 1, width, block.stored.conjugated};
}

}  // namespace weft
