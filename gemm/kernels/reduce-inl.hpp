// Adds up the elements of each of several vectors, into the elements of a few.
// Highway includes this file once for each instruction set.
#if defined(WEFT_REDUCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_REDUCE_INL
#undef WEFT_REDUCE_INL
#else
#define WEFT_REDUCE_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernels/column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Adds neighbouring pieces of `Bytes`. The even pieces of the result are from `even`, and the odd from
/// `odd`.
template <Index Bytes, class D>
HWY_INLINE hn::Vec<D> add_pairs(D d, hn::Vec<D> even, hn::Vec<D> odd) {
  if constexpr (Bytes == 32) {
    return hn::Add(hn::ConcatLowerLower(d, odd, even), hn::ConcatUpperUpper(d, odd, even));
  } else if constexpr (Bytes == 16) {
    return hn::Add(hn::OddEvenBlocks(odd, even), hn::SwapAdjacentBlocks(hn::OddEvenBlocks(even, odd)));
  } else {
    const hn::Repartition<std::conditional_t<Bytes == 4, float, double>, D> pieces;
    const auto low = hn::BitCast(pieces, even);
    const auto high = hn::BitCast(pieces, odd);
    return hn::Add(hn::BitCast(d, hn::OddEven(high, low)),
                   hn::BitCast(d, hn::Reverse2(pieces, hn::OddEven(low, high))));
  }
}

/// Leaves the totals of the `Count` vectors, whose elements have `Bytes`, side by side in the first ones.
template <Index Bytes, int Count, class D>
HWY_INLINE void reduce_each(D d, hn::Vec<D>* vectors) {
  if constexpr (Bytes < lanes_of<D> * bytes_of<hn::TFromD<D>>) {
    WEFT_UNROLLED for (int v = 0; v < Count; v += 2) {
      vectors[v / 2] = add_pairs<Bytes>(d, vectors[v], vectors[std::min(v + 1, Count - 1)]);
    }
    reduce_each<2 * Bytes, (Count + 1) / 2>(d, vectors);
  }
}

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
