// Adds finished sums to some diagonals of C, with the arithmetic of a tile's last step.
// Highway includes this file once for each instruction set.
#if defined(WEFT_MERGE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_MERGE_INL
#undef WEFT_MERGE_INL
#else
#define WEFT_MERGE_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernels/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

template <class T>
HWY_INLINE void merge_column(const T& alpha, const T* sums, bool conjugate, const T& beta, T* c,
                             Index count) {
  using R = Real<T>;
  using D = hn::ScalableTag<R>;
  constexpr Index lanes = lanes_of<D>;
  TileArgs<T> args{};
  args.alpha = alpha;
  args.beta = beta;
  const R* sum = reinterpret_cast<const R*>(sums);
  R* entries = reinterpret_cast<R*>(c);
  Index left = count * parts_of<T>;
  const auto update = [&]<int Vectors>(Sums<T, D, Vectors, 1> tile, Index height) WEFT_INLINED {
    const Column<D, Vectors> column(height);
    WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) tile.at[0][0][v] =
        conjugate_if<T>(conjugate, D{}, column.load(sum, v));
    tile.update(args, column, entries);
    left -= height, sum += height, entries += height;
  };
  for (Index fours = left / (4 * lanes); fours > 0; --fours) update(Sums<T, D, 4, 1>(), 4 * lanes);
  if (left > 2 * lanes) update(Sums<T, D, 2, 1>(), 2 * lanes);
  if (left > lanes) update(Sums<T, D, 2, 1>(), left);
  if (left > 0) update(Sums<T, D, 1, 1>(), left);
}

template <class T>
[[gnu::flatten]] void merge(const T& alpha, const View<const T>& sums, const T& beta, const Band<T>& band) {
  const Band<T> c = band;
  const View<const T> from = sums;
  for (Index col = 0; col < c.cols; ++col) {
    const Range rows = c.rows_in({col, 1});
    merge_column(alpha, from.at(rows.begin, col).get(), from.conjugated, beta, c.at(rows.begin, col).get(),
                 rows.size);
  }
}

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
