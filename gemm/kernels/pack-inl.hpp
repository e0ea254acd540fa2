// Packing: copies a block of a matrix into micro-panels. It writes no padding, since the tile reads none.
// Highway includes this file once for each instruction set.
#if defined(WEFT_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_PACK_INL
#undef WEFT_PACK_INL
#else
#define WEFT_PACK_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "gemm/kernel.hpp"
#include "gemm/kernels/column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Contiguous columns are read so many at a time, across all micro-panels, while the next are prefetched.
inline constexpr Index sweep_cols = 8;

/// Packs one micro-panel in strips as tall as D's vectors. Only bits move, so an element is treated as
/// floats or doubles, whichever make the fewest lanes.
template <class T, class D = hn::ScalableTag<std::conditional_t<sizeof(T) == 4, float, double>>>
class Packer {
 public:
  /// The source's columns are contiguous.
  static HWY_INLINE void copy(const PackArgs& args, const T* from, T* to, Index rows, Index depth) {
    if (rows < height) {
      if constexpr (height > 1) Packer<T, hn::Half<D>>::copy(args, from, to, rows, depth);
      return;
    }
    const Index col_stride = args.col_stride;
    const Index step = args.step;
    for (Index p = 0; p < depth; ++p, from += col_stride, to += step) {
      const auto move = [&](Index i) HWY_ATTR {
        prefetch_bytes<1>(from + i, sweep_cols * col_stride * bytes_of<T>);
        store(hn::LoadU(D{}, lanes(from + i)), to + i);
      };
      for (Index i = 0; i < rows - height; i += height) move(i);
      move(rows - height);
    }
  }

  /// The source's rows are contiguous.
  static HWY_INLINE void transpose(const PackArgs& args, const T* from, T* to, Index rows) {
    if (rows < height || args.depth < side) {
      if constexpr (height > side) return Packer<T, hn::Half<D>>::transpose(args, from, to, rows);
      return gather(args, from, to, rows);
    }
    const Index row_stride = args.row_stride;
    const Index step = args.step;
    const Index last = args.depth - side;
    for (Index strip = 0; strip < rows; strip += height) {
      const Index i = std::min(strip, rows - height);  // the last strip and square overlap the ones before
      for (Index square = 0; square < last + side; square += side) {
        const Index p = std::min(square, last);
        // A square is a quarter of a line wide, so a quarter of the next strip's rows keeps pace.
        const Index quarter = (rows + i + square / side % 4) * row_stride + p;
        WEFT_UNROLLED for (Index r = 0; r < height; r += 4) {
          prefetch_bytes<1>(from, (quarter + r * row_stride) * bytes_of<T>);
        }
        transpose_squares(from + i * row_stride + p, row_stride, to + i + p * step, step);
      }
    }
  }

  /// Any strides.
  static HWY_INLINE void gather(const PackArgs args, const T* from, T* to, Index rows) {
    for (Index p = 0; p < args.depth; ++p) {
      for (Index i = 0; i < rows; ++i)
        to[i + p * args.step] = from[i * args.row_stride + p * args.col_stride];
    }
  }

 private:
  using Lane = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr Index height = lanes_of<D> * bytes_of<Lane> / bytes_of<T>;
  static constexpr Index side = 16 / bytes_of<T>;  // of the square of elements in 128-bit rows

  static HWY_INLINE const Lane* lanes(const T* elements) { return reinterpret_cast<const Lane*>(elements); }
  static HWY_INLINE void store(V vector, T* to) { hn::StoreU(vector, D{}, reinterpret_cast<Lane*>(to)); }

  /// A vector of 128-bit blocks that lie `stride` apart. Loads do the crossing of blocks, not shuffles.
  template <class Tag>
  static HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const T* from, Index stride) {
    constexpr Index blocks = lanes_of<Tag> * bytes_of<Lane> / 16;
    if constexpr (blocks == 1) {
      return hn::LoadU(tag, lanes(from));
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, load_blocks(half, from + blocks / 2 * stride, stride),
                         load_blocks(half, from, stride));
    }
  }

  /// Transposes height × side elements: one square in each 128-bit block, by rounds of perfect shuffles.
  static HWY_INLINE void transpose_squares(const T* from, Index row_stride, T* to, Index step) {
    V row[side];
    WEFT_UNROLLED for (Index r = 0; r < side; ++r) {
      row[r] = load_blocks(D{}, from + r * row_stride, side * row_stride);
    }
    WEFT_UNROLLED for (Index round = 1; round < side; round *= 2) {
      V shuffled[side];
      WEFT_UNROLLED for (Index r = 0; r < side / 2; ++r) {
        shuffled[2 * r] = hn::InterleaveLower(D{}, row[r], row[r + side / 2]);
        shuffled[2 * r + 1] = hn::InterleaveUpper(D{}, row[r], row[r + side / 2]);
      }
      WEFT_UNROLLED for (Index r = 0; r < side; ++r) row[r] = shuffled[r];
    }
    WEFT_UNROLLED for (Index r = 0; r < side; ++r) store(row[r], to + r * step);
  }
};

template <class T>
void pack(const PackArgs& args, const T* from, T* to) {
  const Index sweep = args.row_stride == 1 ? sweep_cols : args.depth;
  for (Index p = 0; p < args.depth; p += sweep) {
    T* panel = to + p * args.step;
    for (Index i = 0; i < args.rows; i += args.width, panel += args.panel_stride) {
      const T* source = from + i * args.row_stride + p * args.col_stride;
      const Index rows = std::min(args.width, args.rows - i);
      if (args.row_stride == 1) {
        Packer<T>::copy(args, source, panel, rows, std::min(sweep, args.depth - p));
      } else if (args.col_stride == 1) {
        Packer<T>::transpose(args, source, panel, rows);
      } else {
        Packer<T>::gather(args, source, panel, rows);
      }
    }
  }
}

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
