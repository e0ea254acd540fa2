// A kernel: the register tiles and the packing routine of one instruction set, for one element type.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "gemm/band.hpp"
#include "gemm/dispatch.hpp"
#include "model/blocking.hpp"
#include "model/dtype.hpp"
#include "model/plan.hpp"

namespace weft {

/// What the tiles of one block have in common. Strides are in elements, and C's rows are adjacent. A
/// broadcast tile needs an `a_stride` of 1, and a dot tile needs steps of 1.
template <class T>
struct TileArgs {
  Index depth;
  Index a_step;    ///< from one column of A to the next
  Index a_stride;  ///< from one row of A to the next
  Index b_step;    ///< from one row of B to the next
  Index b_stride;  ///< from one column of B to the next
  Index c_stride;  ///< from one column of C to the next
  T alpha;
  T beta;
  bool conjugate_a;
  bool conjugate_b;
  const Prefetch* prefetch;  ///< null if the operands are in cache
};

/// c ← fma(alpha, a·b, beta·c) on rows × cols entries, for a depth of at least 1. A broadcast tile sums each
/// from zero in ascending k. It touches nothing outside the three matrices, and does not read c if beta is
/// zero.
template <class T>
using TileFunction = void (*)(const TileArgs<T>& args, const T* a, const T* b, T* c, Index rows, Index cols);

/// Where the operands of several equal problems start.
template <class T>
struct Series {
  const T* const* a;
  const T* const* b;
  T* const* c;
  Index count;
};

/// The same tile of each problem. `a`, `b` and `c` are where it lies in the first.
template <class T>
using SeriesFunction = void (*)(const TileArgs<T>& args, const Series<T>& series, const T* a, const T* b,
                                T* c, Index rows);

/// Copies entry (i, p) of a rows × depth matrix to `to[i / width * panel_stride + i % width + p * step]`.
struct PackArgs {
  Index rows;
  Index depth;
  Index row_stride;
  Index col_stride;
  Index width;
  Index step;
  Index panel_stride;
};

template <class T, class Stored = T>
using PackFunction = void (*)(const PackArgs& args, const Stored* from, T* to);

/// Packs one micro-panel from contiguous rows that are in cache. `step` is a whole number of vectors.
template <class T>
using TransposeFunction = void (*)(const T* from, Index row_stride, Index rows, Index depth, T* to,
                                   Index step);

inline constexpr Index max_tile_rows = 64;
inline constexpr Index max_tile_cols = 16;

/// The tiles of one height.
template <class T>
struct TileRow {
  Index max_cols = 0;
  std::array<TileFunction<T>, max_tile_cols + 1> by_cols{};
  TransposeFunction<T> transpose = nullptr;  ///< for this many rows; that of one full vector, for more too
  std::array<SeriesFunction<T>, max_tile_cols + 1> series_by_cols{};
};

/// The tiles of one form.
template <class T>
struct Tiles {
  TileShape best;  ///< for large products; no tile is taller
  std::array<const TileRow<T>*, max_tile_rows + 1> by_rows{};
  const TileRow<T>* strips = nullptr;  ///< if there are any, they take any multiple of `best.mr` rows

  Index max_cols(Index rows) const { return by_rows[rows]->max_cols; }
  TileFunction<T> function(Index rows, Index cols) const { return by_rows[rows]->by_cols[cols]; }
};

template <class T>
struct Kernel {
  std::string_view name;
  Index lanes = 1;  ///< elements in a vector
  Tiles<T> broadcast;
  Tiles<T> dot;
  PackFunction<T> pack = nullptr;
  /// It has only broadcast tiles, for packed panels of exactly the best widths.
  bool only_own_panels = false;
  Index slowness = 1;  ///< a vector's multiply-add takes as long as so many FMA instructions

  /// c ← fma(alpha, sums, beta·c) within a band, with the bits of a tile. Both have adjacent rows.
  void (*merge)(const T& alpha, const View<const T>& sums, const T& beta, const Band<T>& c) = nullptr;

  const Tiles<T>& tiles(TileForm form) const { return form == TileForm::dot ? dot : broadcast; }
};

template <class T>
std::span<const Kernel<T>* const> supported_kernels() {
  return supported<Kernel<T>>();
}

}  // namespace weft
