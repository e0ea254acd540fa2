// The kernels that run across a batch, for each instruction set. Compiled once for each WEFT_ELEMENT type.
#include "gemm/batch/lanes.hpp"
#include "gemm/kernels/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/kernels/lane_kernels.cpp"
#include <hwy/foreach_target.h>

#include "gemm/kernels/lanes-inl.hpp"
#include "gemm/kernels/tables-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {
namespace {

using Turn = Squares<T, hn::ScalableTag<Bits<T>>>;

/// Calls `move(entries, offset, count)` for stretches of the interleaved matrix's columns, each at most one
/// square long. `offset` is where the stretch starts in each lane's own matrix.
template <class Move>
HWY_INLINE void for_each_stretch(const Band<T> band, Index col_stride, Move move) {
  for (Index col = 0; col < band.cols; ++col) {
    const Range rows = band.rows_in({col, 1});
    const auto from_row = [&](Index row, Index count)
                              WEFT_INLINED { move(band.at(row, col).get(), row + col * col_stride, count); };
    if (rows.size < Turn::side) {
      if (rows.size > 0) from_row(rows.begin, rows.size);
      continue;
    }
    // The last overlaps the one before.
    const Index last = rows.end() - Turn::side;
    for (Index row = rows.begin; row < last; row += Turn::side) from_row(row, Turn::side);
    from_row(last, Turn::side);
  }
}

void gather(const T* const* from, Index col_stride, const Band<T>& to) {
  std::array<const T*, lanes> own;
  std::copy_n(from, lanes, own.begin());
  for_each_stretch(
      to, col_stride, [&, step = to.row_stride](T* entries, Index offset, Index count) WEFT_INLINED {
        Turn::rows_to_vectors([&](Index lane) { return own[lane] + offset; }, count, entries, step);
      });
}

void scatter(const Band<T>& from, T* const* to, Index col_stride) {
  std::array<T*, lanes> own;
  std::copy_n(to, lanes, own.begin());
  for_each_stretch(from, col_stride,
                   [&, step = from.row_stride](const T* entries, Index offset, Index count) WEFT_INLINED {
                     Turn::vectors_to_rows(entries, step, count,
                                           [&](Index lane) { return own[lane] + offset; });
                   });
}

using Across = Lanes<T, Full>;
using Alone = Lanes<T, hn::CappedTag<Real<T>, parts_of<T>>>;

constexpr LaneKernel<T> lane_kernel{lanes,
                                    tiles_of<TileForm::interleaved>,
                                    &gather,
                                    &scatter,
                                    &Across::solve,
                                    {&Across::cholesky, &Across::lu},
                                    {&Alone::cholesky, &Alone::lu}};

}  // namespace
}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
WEFT_DEFINE_SUPPORTED(LaneKernel<WEFT_ELEMENT>, lane_kernel)
#endif
