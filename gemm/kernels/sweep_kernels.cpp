// The kernel of gemv and symv, for each instruction set. Compiled once for each WEFT_ELEMENT type.
#include <utility>

#include "gemm/kernels/cpu.hpp"
#include "gemm/vector/sweep_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/kernels/sweep_kernels.cpp"
#include <hwy/foreach_target.h>

#include "gemm/kernels/merge-inl.hpp"
#include "gemm/kernels/sweep-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {
namespace {

using T = WEFT_ELEMENT;

/// Eight FMAs in a step hide their latency, and their factors or sums fit sixteen registers.
constexpr int width_of(SweepForm form) { return form == SweepForm::both || is_complex<T> ? 4 : 8; }

template <SweepForm Form, int... Cols>
HWY_INLINE void sweep_in_groups(const SweepArgs<T>& args, std::integer_sequence<int, Cols...> /*from zero*/) {
  constexpr std::size_t width = sizeof...(Cols);
  static constexpr std::array by_cols{&ColumnGroup<T, Form, Cols + 1>::run...};
  const auto cols = static_cast<std::size_t>(args.cols);
  // Memory needs more streams, and fewer passes over the vectors, even if registers then spill.
  const std::size_t wide = args.prefetch ? cols / 8 * 8 : 0;
  if (wide > 0) ColumnGroup<T, Form, 8>::run(args, 0, wide / 8);
  if (cols - wide >= width) by_cols.back()(args, wide, (cols - wide) / width);
  if (const std::size_t rest = cols % width; rest > 0) by_cols[rest - 1](args, cols - rest, 1);
}

template <SweepForm Form>
void sweep(const SweepArgs<T>& args) {
  sweep_in_groups<Form>(args, std::make_integer_sequence<int, width_of(Form)>{});
}

[[gnu::flatten]] void finish(T alpha, const T* sums, bool conjugate, T beta, T* y, Index count) {
  merge_column(alpha, sums, conjugate, beta, y, count);
}

constexpr SweepKernel<T> sweeps{
    {&sweep<SweepForm::plain>, &sweep<SweepForm::turned>, &sweep<SweepForm::both>}, &finish};

}  // namespace
}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
WEFT_DEFINE_SUPPORTED(SweepKernel<WEFT_ELEMENT>, sweeps)
#endif
