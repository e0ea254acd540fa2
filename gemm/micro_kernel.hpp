// The micro-kernel as the loops see it: any mr × nr, any layout of C, on top of a kernel's register tiles.
#pragma once

#include <array>
#include <cstddef>

#include "gemm/kernel.hpp"
#include "gemm/panels.hpp"

namespace weft {

/// Multiplies micro-panels of one block of A and one block of B.
template <class T>
class MicroKernel {
 public:
  /// `mirrored` says that the loops are running on the transposed product. It is undone here, so that the
  /// order of the loops never changes which way the vectors run.
  MicroKernel(const Kernel<T>& kernel, bool mirrored, T alpha, const Panels<T>& a, const Panels<T>& b, T beta,
              const View<T>& c)
      : MicroKernel(kernel, alpha, mirrored ? b : a, mirrored ? a : b, beta, mirrored ? c.transposed() : c) {
    mirrored_ = mirrored;
  }

  bool reads_c() const { return args_.beta != T{0}; }

  void operator()(const T* a, const T* b, T* c, Index rows, Index cols) const {
    if (mirrored_) {
      std::swap(a, b);
      std::swap(rows, cols);
    }
    if (c_row_stride_ == 1 && rows <= kernel_.max_rows && cols <= kernel_.max_cols(rows)) {
      kernel_.function(rows, cols)(args_, a, b, c, rows, cols);
    } else {
      in_pieces(a, b, {{c}, rows, cols, c_row_stride_, args_.c_stride});
    }
  }

 private:
  MicroKernel(const Kernel<T>& kernel, T alpha, const Panels<T>& a, const Panels<T>& b, T beta,
              const View<T>& c)
      : kernel_(kernel),
        args_{a.depth, a.step, b.step,       b.row_stride, c.col_stride,
              alpha,   beta,   a.conjugated, b.conjugated, true},
        c_row_stride_(c.row_stride) {}

  /// For a tile too large for the registers, or one whose rows of C are not adjacent.
  [[gnu::noinline]] void in_pieces(const T* a, const T* b, const View<T>& c) const {
    for (Index i = 0; i < c.rows; i += kernel_.max_rows) {
      const Range rows = trip_at(i, kernel_.max_rows, c.rows);
      const Index width = kernel_.max_cols(rows.size);
      for (Index j = 0; j < c.cols; j += width) {
        register_tile(a + i, b + j * args_.b_stride, c.block(rows, trip_at(j, width, c.cols)));
      }
    }
  }

  void register_tile(const T* a, const T* b, const View<T>& c) const {
    const TileFunction<T> tile = kernel_.function(c.rows, c.cols);
    if (c.row_stride == 1) return tile(args_, a, b, c.origin.get(), c.rows, c.cols);
    alignas(64) std::array<std::byte, max_tile_bytes> storage;
    const auto staged = View<T>::column_major({reinterpret_cast<T*>(storage.data())}, c.rows, c.cols);
    TileArgs<T> args = args_;
    args.c_stride = staged.col_stride;
    if (reads_c()) copy(c, staged);
    tile(args, a, b, staged.origin.get(), c.rows, c.cols);
    copy(staged, c);
  }

  static constexpr std::size_t max_tile_bytes = 2048;  // 32 registers of 512 bits

  const Kernel<T>& kernel_;
  TileArgs<T> args_;
  Index c_row_stride_;
  bool mirrored_ = false;
};

}  // namespace weft
