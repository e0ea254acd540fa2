#include "gemm/batch/interleaved.hpp"

#include "gemm/batch/lanes.hpp"
#include "gemm/five_loops.hpp"
#include "gemm/native_node.hpp"
#include "gemm/one_core.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

/// Of the first pack's first problem.
template <class T>
View<T> spread(View<T> view) {
  view.row_stride *= interleave_width<T>;
  view.col_stride *= interleave_width<T>;
  return view;
}

template <class T>
[[gnu::flatten]] void multiply_packs(const Product<T>& product, Range packs) {
  constexpr Index width = interleave_width<T>;
  const LaneKernel<T>& kernel = for_host<LaneKernel<T>>();
  const Panels<T> a = in_place(spread(product.a));
  const Panels<T> b = in_place(spread(product.b).transposed());
  const View<T> c = spread(product.c);
  const RegisterKernel<T> micro_kernel(kernel.tiles, product.alpha, a, b, product.beta, c.col_stride);
  const NestPlan nest{
      .block = {even_step(c.rows, kernel.tiles.best.mr), even_step(c.cols, kernel.tiles.best.nr)},
      .forks = {}};
  for (Index pack = packs.begin; pack < packs.end(); ++pack) {
    for (Index lane = 0; lane < width; lane += kernel.lanes) {
      const auto moved = [&](auto matrix, Index entries) {
        matrix.origin.offset += pack * entries * width + lane;
        return matrix;
      };
      macro_kernel(OneCore{}, nest, micro_kernel, moved(a, product.c.rows * product.a.cols),
                   moved(b, product.a.cols * product.c.cols), moved(c, c.rows * c.cols));
    }
  }
}

}  // namespace

template <class T>
void multiply_interleaved(const Product<T>& product, Index count, std::optional<Index> threads) {
  const Shape shape = product.shape();
  const Index packs = ceil_div(count, interleave_width<T>);
  if (shape.multiply_adds() == 0) {
    return scale(NativeNode({}, 1), product.beta,
                 View<T>::column_major(product.c.origin, shape.m * shape.n * interleave_width<T>, packs));
  }
  const ThreadLease lease(real(packs) * (shape.multiply_adds() / 2 * parts_of<T> + 2 * shape.elements()),
                          threads);
  NativeNode({}, lease.threads())
      .loop(packs, ceil_div(packs, lease.threads()), true,
            [&](NativeNode /*core*/, Range share) { multiply_packs(product, share); });
}

#define WEFT_INSTANTIATE(T) \
  template void multiply_interleaved(const Product<T>&, Index, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
