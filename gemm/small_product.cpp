#include "gemm/small_product.hpp"

#include <array>
#include <bit>

#include "gemm/five_loops.hpp"

namespace weft {
namespace {

/// A team that costs nothing.
struct OneCore {
  static Index cores() { return 1; }

  template <class Body>
  static void loop(Index extent, Index step, bool /*fork*/, Body&& body) {
    Index begin = 0;
    do body(OneCore{}, trip_at(begin, step, extent));
    while ((begin += step) < extent);
  }

  template <class Work, class Action>
  static void perform(const Work& /*work*/, Action&& action) {
    action();
  }
};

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

/// Even tiles, so that no edge tile is too small to fill the pipelines.
template <class T>
TileShape small_tile(const Kernel<T>& kernel, Index m, Index n) {
  const Index tallest = kernel.broadcast.best.mr;
  const int shift = std::countr_zero(static_cast<std::uint64_t>(kernel.lanes));
  const Index mr =
      m <= tallest ? m : small_even_step((m + kernel.lanes - 1) >> shift, tallest >> shift) << shift;
  return {mr, small_even_step(n, kernel.broadcast.max_cols(mr))};
}

}  // namespace

template <class T>
NativePlan small_plan(const Kernel<T>& kernel, const Product<T>& product) {
  const auto [m, n, k] = product.shape();
  const TileShape tile = small_tile(kernel, m, n);
  NativePlan plan;
  plan.nest.block = {tile.mr, tile.nr, k, m, n};
  plan.nest.pack = {product.a.row_stride != 1, false};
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

#define WEFT_INSTANTIATE(T)                                                                           \
  template NativePlan small_plan(const Kernel<T>&, const Product<T>&);                                \
  template void multiply_in_tiles(const Kernel<T>&, const RegisterKernel<T>&, const T*, const T*, T*, \
                                  SmallSize);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
