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
void merge(const T& alpha, const View<const T>& sums, const T& beta, const Band<T>& band) {
  using R = Real<T>;
  using D = hn::ScalableTag<R>;
  constexpr Index lanes = lanes_of<D>;
  const Band<T> c = band;
  const View<const T> from = sums;
  TileArgs<T> args{};
  args.alpha = alpha;
  args.beta = beta;
  const auto update = [&](auto tile, const auto& column, const R* sum, R* entries) HWY_ATTR {
    int v = 0;
    WEFT_UNROLLED for (auto& vector : tile.at[0][0]) vector =
        conjugate_if<T>(from.conjugated, D{}, column.load(sum, v++));
    tile.update(args, column, entries);
  };
  for (Index col = 0; col < c.cols; ++col) {
    const Range rows = c.rows_in({col, 1});
    const R* sum = reinterpret_cast<const R*>(from.at(rows.begin, col).get());
    R* entries = reinterpret_cast<R*>(c.at(rows.begin, col).get());
    Index left = rows.size * parts_of<T>;
    for (; left > 2 * lanes; left -= lanes, sum += lanes, entries += lanes)
      update(Sums<T, D, 1, 1>(), Column<D, 2>(2 * lanes), sum, entries);
    if (left > lanes) {
      update(Sums<T, D, 2, 1>(), Column<D, 2>(left), sum, entries);
    } else if (left > 0) {
      update(Sums<T, D, 1, 1>(), Column<D, 1>(left), sum, entries);
    }
  }
}

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
