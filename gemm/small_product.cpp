#include "gemm/small_product.hpp"

#include <array>
#include <bit>

#include "gemm/five_loops.hpp"
#include "gemm/one_core.hpp"
#include "gemm/quick_copy.hpp"

namespace weft {
namespace {

/// `even_step(extent, limit)`, without its divisions.
Index small_even_step(Index extent, Index limit) {
  static constexpr auto steps = [] {
    std::array<std::array<std::uint8_t, 64>, max_tile_cols + 1> table{};
    for (Index most = 1; most <= max_tile_cols; ++most) {
      for (Index size = 0; size <= small_side<float>; ++size)
        table[most][size] = static_cast<std::uint8_t>(even_step(size, most));
    }
    return table;
  }();
  return steps[limit][extent];
}

}  // namespace

template <class T>
TileShape small_tile(const Kernel<T>& kernel, Index m, Index n) {
  const Index tallest = kernel.broadcast.best.mr;
  const int shift = std::countr_zero(static_cast<std::uint64_t>(kernel.lanes));
  const Index vectors = (m + kernel.lanes - 1) >> shift;
  const bool lower = leaves_a_sliver(vectors, tallest >> shift, kernel.broadcast.best.nr * parts_of<T>);
  const Index mr = m <= tallest ? m : small_even_step(vectors, (tallest >> shift) - (lower ? 1 : 0)) << shift;
  return {mr, small_even_step(n, kernel.broadcast.max_cols(mr))};
}

template <class T>
NativePlan small_plan(const Kernel<T>& kernel, const ProductLayout& layout) {
  const auto [m, n, k] = layout.shape;
  const TileShape tile = small_tile(kernel, m, n);
  NativePlan plan;
  plan.nest.block = {tile.mr, tile.nr, k, m, n};
  plan.nest.pack = {layout.a.across != 1 || layout.converted, layout.converted};
  plan.buffered = layout.converted;
  return plan;
}

template <class T>
[[gnu::noinline, gnu::flatten]] void multiply_in_tiles(const Kernel<T>& kernel,
                                                       const RegisterKernel<T>& micro_kernel, const T* a,
                                                       const T* b, T* c, SmallSize size) {
  const TileShape tile = small_tile(kernel, size.rows, size.cols);
  const TileArgs<T>& args = micro_kernel.args;
  macro_kernel<T>(OneCore{}, {.block = {tile.mr, tile.nr}, .forks = {}}, micro_kernel, {{a}, 0, 1},
                  {{b}, 0, args.b_stride}, {{c}, size.rows, size.cols, 1, args.c_stride});
}

template <Half H>
void multiply_small(const Kernel<float>& kernel, const Product<H>& product) {
  constexpr Index side = small_side<H>;
  alignas(buffer_alignment) std::array<std::array<float, side * side>, 3> storage;
  const auto room = [&](std::size_t which, const View<const H>& matrix) {
    return View<float>{{storage[which].data()}, matrix.rows, matrix.cols, 1, (matrix.rows + 15) & -16};
  };
  // The tile takes B either way round, so it is not transposed.
  const bool by_rows = product.b.row_stride != 1;
  const View<const H> b = by_rows ? product.b.transposed() : product.b;
  const std::array wide{room(0, product.a), room(1, b), room(2, product.c)};
  copy_quickly(kernel, product.a, wide[0]);
  copy_quickly(kernel, b, wide[1]);
  if (product.beta != 0) copy_quickly(kernel, product.c, wide[2]);
  multiply_small<float>(
      kernel, {product.alpha, wide[0], by_rows ? wide[1].transposed() : wide[1], product.beta, wide[2]});
  copy_quickly(kernel, wide[2], product.c);
}

template void multiply_small(const Kernel<float>&, const Product<f16>&);
template void multiply_small(const Kernel<float>&, const Product<bf16>&);

#define WEFT_INSTANTIATE(T)                                                                           \
  template TileShape small_tile(const Kernel<T>&, Index, Index);                                      \
  template NativePlan small_plan(const Kernel<T>&, const ProductLayout&);                             \
  template void multiply_in_tiles(const Kernel<T>&, const RegisterKernel<T>&, const T*, const T*, T*, \
                                  SmallSize);
WEFT_FOR_EACH_COMPUTED(WEFT_INSTANTIATE)

}  // namespace weft
