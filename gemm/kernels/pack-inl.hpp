// Packing: copies a block of a matrix into micro-panels. The tile reads no padding, so padding may hold
// anything. Highway includes this file once for each instruction set.
#if defined(WEFT_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_PACK_INL
#undef WEFT_PACK_INL
#else
#define WEFT_PACK_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernel.hpp"
#include "gemm/kernels/squares-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Contiguous columns are read so many at a time, across all micro-panels, while the next are prefetched.
inline constexpr Index sweep_cols = 8;

/// Packs one micro-panel in strips as tall as D's vectors.
template <class T, class Stored, class D = hn::ScalableTag<Bits<T>>>
class Packer {
 public:
  /// The source's columns are contiguous.
  static HWY_INLINE void copy(const PackArgs& args, const Stored* from, T* to, Index rows, Index depth) {
    if (rows < height) {
      if constexpr (height > 1) Packer<T, Stored, hn::Half<D>>::copy(args, from, to, rows, depth);
      return;
    }
    const Index col_stride = args.col_stride;
    const Index step = args.step;
    for (Index p = 0; p < depth; ++p, from += col_stride, to += step) {
      const auto move = [&](Index i) WEFT_INLINED {
        prefetch_bytes<1>(from + i, sweep_cols * col_stride * bytes_of<Stored>);
        hn::StoreU(load_widened(D{}, from + i), D{}, reinterpret_cast<Bits<T>*>(to + i));
      };
      for (Index i = 0; i < rows - height; i += height) move(i);
      move(rows - height);
    }
  }

  /// The source's rows are contiguous. The micro-panel has `room` for so many rows.
  static HWY_INLINE void transpose(const Stored* from, Index row_stride, Index rows, Index depth, T* to,
                                   Index step, Index room) {
    if constexpr (height > side) {
      if (rows <= height / 2 || room < height)
        return Packer<T, Stored, hn::Half<D>>::transpose(from, row_stride, rows, depth, to, step, room);
    } else if (room < height) {
      return gather({rows, depth, row_stride, 1, room, step, 0}, from, to, rows);
    }
    transpose_strips<true>(from, row_stride, rows, depth, to, step);
  }

  /// The same, for rows that are in cache, and more than would fit the next narrower vector.
  static void transpose_cached(const Stored* from, Index row_stride, Index rows, Index depth, T* to,
                               Index step) {
    transpose_strips<false>(from, row_stride, rows, depth, to, step);
  }

  /// Any strides.
  static HWY_INLINE void gather(const PackArgs args, const Stored* from, T* to, Index rows) {
    for (Index p = 0; p < args.depth; ++p) {
      for (Index i = 0; i < rows; ++i)
        to[i + p * args.step] = from[i * args.row_stride + p * args.col_stride];
    }
  }

 private:
  static constexpr Index height = Squares<T, D>::height;
  static constexpr Index side = Squares<T, D>::side;

  /// Whole vectors are stored, as the tile will load them: a short strip repeats its last row, and the last
  /// strip of a tall panel overlaps the one before.
  template <bool Prefetch>
  static HWY_INLINE void transpose_strips(const Stored* from, Index row_stride, Index rows, Index depth,
                                          T* to, Index step) {
    Index offsets[height];
    WEFT_UNROLLED for (Index r = 0; r < height; ++r) {
      offsets[r] =
          r == 0 ? 0 : offsets[r - 1] + ((r <= height / 2 && height > side) || r < rows ? row_stride : 0);
    }
    const Index last_strip = std::max<Index>(rows - height, 0);
    for (Index i = 0;; i = std::min(i + height, last_strip)) {
      transpose_strip<Prefetch>(from + i * row_stride, offsets, depth, to + i, step, rows * row_stride);
      if (i == last_strip) return;
    }
  }

  template <bool Prefetch>
  static HWY_INLINE void transpose_strip(const Stored* from, const Index* offsets, Index depth, T* to,
                                         Index step, Index ahead) {
    const auto row_at = [&](Index r) { return from + offsets[r]; };
    Index remaining = depth;
    for (; remaining >= side; remaining -= side, from = opaque(from + side), to += side * step) {
      if constexpr (Prefetch) {
        // A square is a quarter of a line wide, so a quarter of the next micro-panel's rows keeps pace.
        const Index first = ahead + (height > 1 ? (remaining / side & 3) * offsets[1] : 0);
        WEFT_UNROLLED for (Index r = 0; r < height; r += 4)
            prefetch_bytes<1>(from, (first + offsets[r]) * bytes_of<Stored>);
      }
      Squares<T, D>::rows_to_vectors(row_at, side, to, step);
    }
    if (side > 1 && remaining > 0) Squares<T, D>::rows_to_vectors(row_at, remaining, to, step);
  }
};

template <class T, class Stored = T>
void pack(const PackArgs& args, const Stored* from, T* to) {
  const Index sweep = args.row_stride == 1 ? sweep_cols : args.depth;
  for (Index p = 0; p < args.depth; p += sweep) {
    T* panel = to + p * args.step;
    for (Index i = 0; i < args.rows; i += args.width, panel += args.panel_stride) {
      const Stored* source = from + i * args.row_stride + p * args.col_stride;
      const Index rows = std::min(args.width, args.rows - i);
      if (args.row_stride == 1) {
        Packer<T, Stored>::copy(args, source, panel, rows, std::min(sweep, args.depth - p));
      } else if (args.col_stride == 1) {
        Packer<T, Stored>::transpose(source, args.row_stride, rows, args.depth, panel, args.step, args.width);
      } else {
        Packer<T, Stored>::gather(args, source, panel, rows);
      }
    }
  }
}

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
