// The micro-kernel as the loops see it: multiplies micro-panels of one block of A and one block of B.
#pragma once

#include <array>
#include <cstddef>

#include "gemm/band.hpp"
#include "gemm/kernel.hpp"
#include "gemm/panels.hpp"

namespace weft {

/// For tiles that fit the registers, of a C whose rows are adjacent.
template <class T>
struct RegisterKernel {
  RegisterKernel(const Tiles<T>& all, T alpha, const Panels<T>& a, const Panels<T>& b, T beta, Index c_stride,
                 const Prefetch* prefetch = nullptr)
      : tiles(all), args{a.depth, a.step, a.row_stride, b.step,       b.row_stride, c_stride,
                         alpha,   beta,   a.conjugated, b.conjugated, prefetch} {}

  bool reads_c() const { return args.beta != T{0}; }
  bool fits(Index rows, Index cols) const { return rows <= tiles.best.mr && cols <= tiles.max_cols(rows); }
  Shape shape(Index rows, Index cols) const { return {rows, cols, args.depth}; }

  void operator()(const T* a, const T* b, const View<T>& c) const {
    tiles.function(c.rows, c.cols)(args, a, b, c.origin.get(), c.rows, c.cols);
  }

  const Tiles<T>& tiles;
  TileArgs<T> args;
};

/// For any mr × nr, and any layout of C.
template <class T>
class MicroKernel {
 public:
  /// `mirrored` says that the loops are running on the transposed product. It is undone here, so that the
  /// order of the loops never changes which way the vectors run.
  MicroKernel(const Kernel<T>& kernel, const NestPlan& plan, bool mirrored, T alpha, const Panels<T>& a,
              const Panels<T>& b, T beta, const View<T>& c)
      : registers_(kernel.tiles(plan.form), alpha, mirrored ? b : a, mirrored ? a : b, beta,
                   mirrored ? c.row_stride : c.col_stride, plan.prefetch.on ? &plan.prefetch : nullptr),
        c_row_stride_(mirrored ? c.col_stride : c.row_stride),
        least_rows_(plan.prefetch.on && plan.form == TileForm::broadcast ? kernel.lanes : 0),
        kernel_(kernel),
        mirrored_(mirrored),
        usual_{mirrored ? plan.block.nr : plan.block.mr, mirrored ? plan.block.mr : plan.block.nr},
        usual_function_(function_for(usual_.mr, usual_.nr)) {}

  bool reads_c() const { return registers_.reads_c(); }
  Shape shape(Index rows, Index cols) const {
    return mirrored_ ? registers_.shape(cols, rows) : registers_.shape(rows, cols);
  }

  [[gnu::always_inline]] void operator()(const T* a, const T* b, const View<T>& tile) const {
    T* const c = tile.origin.get();
    Index rows = tile.rows;
    Index cols = tile.cols;
    if (mirrored_) {
      std::swap(a, b);
      std::swap(rows, cols);
    }
    const TileFunction<T> function =
        rows == usual_.mr && cols == usual_.nr ? usual_function_ : function_for(rows, cols);
    function != nullptr ? function(registers_.args, a, b, c, rows, cols) : in_pieces(a, b, c, rows, cols);
  }

  [[gnu::always_inline]] void operator()(const T* a, const T* b, const Band<T>& tile) const {
    if (tile.is_whole()) return (*this)(a, b, static_cast<const View<T>&>(tile));
    if (!tile.is_empty()) mirrored_ ? on_diagonal(b, a, tile.transposed()) : on_diagonal(a, b, tile);
  }

 private:
  /// Null if no one tile will do.
  TileFunction<T> function_for(Index rows, Index cols) const {
    if (c_row_stride_ != 1 || !registers_.fits(rows, cols)) return nullptr;
    return registers_.tiles.function(std::max(rows, least_rows_), cols);
  }

  /// For a tile too large for the registers, or one whose rows of C are not adjacent.
  [[gnu::noinline]] void in_pieces(const T* a, const T* b, T* origin, Index all_rows, Index all_cols) const {
    const auto& [tiles, args] = registers_;
    const View<T> c{{origin}, all_rows, all_cols, c_row_stride_, args.c_stride};
    Index strip = tiles.strips != nullptr && c.row_stride == 1 ? c.rows - c.rows % tiles.best.mr : 0;
    // One vector of rows alone would not fill the pipelines, so it shares with the last full tile.
    if (strip > 0 && strip < c.rows && c.rows - strip <= kernel_.lanes) strip -= tiles.best.mr;
    const Index width = even_step(c.cols, tiles.best.nr);
    for (Index j = 0; strip > 0 && j < c.cols; j += width) {
      const Index cols = std::min(width, c.cols - j);
      tiles.strips->by_cols[cols](args, a, b + j * args.b_stride, c.at(0, j).get(), strip, cols);
    }
    piece_by_piece(a + strip * args.a_stride, b, Band<T>{c.block({strip, c.rows - strip}, {0, c.cols})});
  }

  /// Leaves out the whole vectors that lie outside the band.
  [[gnu::noinline]] void on_diagonal(const T* a, const T* b, Band<T> c) const {
    const Range inside = c.rows_in({0, c.cols});
    const Index first = inside.begin & -kernel_.lanes;
    const Index end = std::min((inside.end() + kernel_.lanes - 1) & -kernel_.lanes, c.rows);
    piece_by_piece(a + first * registers_.args.a_stride, b, c.block({first, end - first}, {0, c.cols}));
  }

  void piece_by_piece(const T* a, const T* b, const Band<T>& c) const {
    const auto& [tiles, args] = registers_;
    const Index height = even_step(c.rows, tiles.best.mr, &tiles == &kernel_.broadcast ? kernel_.lanes : 1);
    for (Index i = 0; i < c.rows; i += height) {
      const Range rows = trip_at(i, height, c.rows);
      const Index width = even_step(c.cols, tiles.max_cols(rows.size));
      for (Index j = 0; j < c.cols; j += width) {
        one_piece(a + i * args.a_stride, b + j * args.b_stride, c.block(rows, trip_at(j, width, c.cols)));
      }
    }
  }

  void one_piece(const T* a, const T* b, const Band<T>& c) const {
    if (c.row_stride == 1 && c.is_whole()) return registers_(a, b, c);
    alignas(64) std::array<std::byte, max_tile_bytes> storage;
    auto staged = View<T>::column_major({reinterpret_cast<T*>(storage.data())}, c.rows, c.cols);
    if (c.row_stride == 1) staged.col_stride = (c.rows + kernel_.lanes - 1) & -kernel_.lanes;
    RegisterKernel<T> into_staged = registers_;
    into_staged.args.c_stride = staged.col_stride;
    if (c.row_stride == 1) {
      into_staged.args.alpha = 1;
      into_staged.args.beta = 0;
      into_staged(a, b, staged);
      return kernel_.merge(registers_.args.alpha, staged, registers_.args.beta, c);
    }
    if (reads_c()) {
      std::fill_n(staged.origin.get(), c.rows * c.cols, T{});
      copy_within(c, c, staged);
    }
    into_staged(a, b, staged);
    copy_within(c, staged, c);
  }

  static constexpr std::size_t max_tile_bytes =
      is_blas_type<T> ? 2048 : 4096;  // 32 registers of 512 bits, or 16 × 16

  RegisterKernel<T> registers_;
  Index c_row_stride_;
  Index least_rows_;  // of the tile to call, since only those of full vectors prefetch
  const Kernel<T>& kernel_;
  bool mirrored_;
  TileShape usual_;
  TileFunction<T> usual_function_;
};

}  // namespace weft
