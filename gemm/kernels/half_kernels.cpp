// Packing and rounding of half precision, for each instruction set.
#include "gemm/half.hpp"
#include "gemm/kernels/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/kernels/half_kernels.cpp"
#include <hwy/foreach_target.h>

#include "gemm/kernels/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {
namespace {

template <class H, class D = hn::ScalableTag<float>>
void round(const View<const float>& sums, const View<H>& to) {
  const Index last = to.rows - lanes_of<D>;
  if (last < 0) {
    if constexpr (lanes_of<D> != 1) round<H, hn::Half<D>>(sums, to);
    return;
  }
  for (Index col = 0; col < to.cols; ++col) {
    const float* const from = sums.at(0, col).get();
    H* const column = to.at(0, col).get();
    for (Index row = 0; row < last; row += lanes_of<D>) store_rounded(D{}, from + row, column + row);
    store_rounded(D{}, from + last, column + last);
  }
}

template <class H>
constexpr HalfKernel<H> half_kernel{&pack<float, H>, &round<H>};

}  // namespace
}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
WEFT_DEFINE_SUPPORTED(HalfKernel<f16>, half_kernel<f16>)
WEFT_DEFINE_SUPPORTED(HalfKernel<bf16>, half_kernel<bf16>)
#endif
