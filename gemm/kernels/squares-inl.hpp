// Transposes in registers: one small square in each 128-bit block of a vector.
// Highway includes this file once for each instruction set.
#if defined(WEFT_SQUARES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_SQUARES_INL
#undef WEFT_SQUARES_INL
#else
#define WEFT_SQUARES_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernels/widen-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Only bits move, so an element is treated as floats or doubles, whichever make the fewest lanes.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, float, double>;

/// `height` rows of up to `side` adjacent elements. `row_at(r)` is where row r starts.
template <class T, class D>
struct Squares {
  using Lane = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr Index height = lanes_of<D> * bytes_of<Lane> / bytes_of<T>;
  static constexpr Index side = 16 / bytes_of<T>;

  /// Stores each of the first `cols` columns as one vector.
  template <class RowAt>
  static HWY_INLINE void rows_to_vectors(RowAt row_at, Index cols, T* to, Index step) {
    V vectors[side];
    WEFT_UNROLLED for (Index r = 0; r < side; ++r) vectors[r] = load_blocks(D{}, row_at, r, cols);
    transpose(vectors);
    WEFT_UNROLLED for (Index r = 0; r < side; ++r) {
      if (r < cols) hn::StoreU(vectors[r], D{}, reinterpret_cast<Lane*>(to + r * step));
    }
  }

  template <class RowAt>
  static HWY_INLINE void vectors_to_rows(const T* from, Index step, Index cols, RowAt row_at) {
    V vectors[side];
    WEFT_UNROLLED for (Index r = 0; r < side; ++r) vectors[r] =
        load_widened(D{}, from + (r < cols ? r * step : 0));
    transpose(vectors);
    WEFT_UNROLLED for (Index r = 0; r < side; ++r) store_blocks(D{}, vectors[r], row_at, r, cols);
  }

 private:
  template <class Tag>
  static constexpr Index blocks_of = lanes_of<Tag>* bytes_of<Lane> / 16;

  /// From every `side`-th row. Loads do the crossing of blocks, not shuffles.
  template <class Tag, class RowAt>
  static HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, RowAt row_at, Index first, Index cols) {
    if constexpr (blocks_of<Tag> == 1) {
      if (cols == side) return load_widened(tag, row_at(first));
      return load_first_widened(tag, row_at(first), side == 2 ? 1 : cols);
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, load_blocks(half, row_at, first + blocks_of<Tag> / 2 * side, cols),
                         load_blocks(half, row_at, first, cols));
    }
  }

  template <class Tag, class RowAt>
  static HWY_INLINE void store_blocks(Tag tag, hn::Vec<Tag> blocks, RowAt row_at, Index first, Index cols) {
    if constexpr (blocks_of<Tag> == 1) {
      Lane* const row = reinterpret_cast<Lane*>(row_at(first));
      if (cols == side) return hn::StoreU(blocks, tag, row);
      // No masked store: g++ would fuse it with the extraction, which faults on masked lanes too.
      row[0] = hn::GetLane(blocks);
      if constexpr (side == 4) {
        if (cols > 1) row[1] = hn::GetLane(hn::Broadcast<1>(blocks));
        if (cols > 2) row[2] = hn::GetLane(hn::Broadcast<2>(blocks));
      }
    } else {
      const hn::Half<Tag> half;
      store_blocks(half, hn::LowerHalf(half, blocks), row_at, first, cols);
      store_blocks(half, hn::UpperHalf(half, blocks), row_at, first + blocks_of<Tag> / 2 * side, cols);
    }
  }

  /// By rounds of perfect shuffles.
  static HWY_INLINE void transpose(V* row) {
    WEFT_UNROLLED for (Index round = 1; round < side; round *= 2) {
      V shuffled[side];
      WEFT_UNROLLED for (Index r = 0; r < side / 2; ++r) {
        shuffled[2 * r] = hn::InterleaveLower(D{}, row[r], row[r + side / 2]);
        shuffled[2 * r + 1] = hn::InterleaveUpper(D{}, row[r], row[r + side / 2]);
      }
      WEFT_UNROLLED for (Index r = 0; r < side; ++r) row[r] = shuffled[r];
    }
  }
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
