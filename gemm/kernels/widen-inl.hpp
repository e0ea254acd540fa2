// Loads and stores that convert between half and single precision.
// Highway includes this file once for each instruction set.
#if defined(WEFT_WIDEN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_WIDEN_INL
#undef WEFT_WIDEN_INL
#else
#define WEFT_WIDEN_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernels/column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Elsewhere, Highway's f16 conversions mishandle Inf and NaN, and do not round to nearest.
inline constexpr bool converts_f16 = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;

/// A vector of the elements at `from`, which are widened if they are half precision.
template <class D, class Stored>
HWY_INLINE hn::Vec<D> load_widened(D d, const Stored* from) {
  if constexpr (!is_half<Stored>) {
    return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
  } else if constexpr (std::is_same_v<Stored, bf16>) {
    const auto bits = hn::LoadU(hn::Rebind<std::uint16_t, D>{}, &from->bits);
    return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>{}, bits)));
  } else if constexpr (converts_f16) {
    return hn::PromoteTo(
        d, hn::LoadU(hn::Rebind<hwy::float16_t, D>{}, reinterpret_cast<const hwy::float16_t*>(from)));
  } else {
    float widened[lanes_of<D>];
    std::copy_n(from, lanes_of<D>, widened);
    return hn::LoadU(d, widened);
  }
}

/// Its first `count` lanes, and zeros after them.
template <class D, class Stored>
HWY_INLINE hn::Vec<D> load_first_widened(D d, const Stored* from, Index count) {
  if constexpr (is_half<Stored>) {
    Stored padded[lanes_of<D>]{};
    WEFT_UNROLLED for (Index lane = 0; lane < lanes_of<D>; ++lane) {
      if (lane < count) padded[lane] = from[lane];
    }
    return load_widened(d, padded);
  } else {
    return load_first(d, reinterpret_cast<const hn::TFromD<D>*>(from), count);
  }
}

/// To nearest, and ties to even.
template <class D, class H>
HWY_INLINE void store_rounded(D d, const float* from, H* to) {
  if constexpr (std::is_same_v<H, bf16> && lanes_of<D> != 1) {
    const hn::RebindToUnsigned<D> words;
    const hn::Rebind<std::uint16_t, D> halves;
    const auto all = hn::BitCast(words, hn::LoadU(d, from));
    const auto upper = hn::ShiftRight<16>(all);
    const auto bias = hn::Add(hn::Set(words, 0x7fff), hn::And(upper, hn::Set(words, 1)));
    const auto is_nan = hn::RebindMask(words, hn::IsNaN(hn::BitCast(d, all)));
    const auto rounded =
        hn::IfThenElse(is_nan, hn::Or(upper, hn::Set(words, 0x40)), hn::ShiftRight<16>(hn::Add(all, bias)));
    hn::StoreU(hn::DemoteTo(halves, hn::BitCast(hn::RebindToSigned<D>{}, rounded)), halves, &to->bits);
  } else if constexpr (std::is_same_v<H, f16> && converts_f16) {
    const hn::Rebind<hwy::float16_t, D> halves;
    hn::StoreU(hn::DemoteTo(halves, hn::LoadU(d, from)), halves, reinterpret_cast<hwy::float16_t*>(to));
  } else {
    for (Index lane = 0; lane < lanes_of<D>; ++lane) to[lane] = H(from[lane]);
  }
}

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
