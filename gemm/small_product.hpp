// A small product is one block: it enters the nest at the macro-kernel, with no plan to choose, no scratch to
// find and no threads. Nanoseconds count here, so all of it inlines into the caller.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "gemm/five_loops.hpp"

namespace weft {

/// A team of one core, which costs nothing.
struct OneCore {
  static Index cores() { return 1; }

  template <class Body>
  [[gnu::always_inline]] static void loop(Index extent, Index step, bool /*fork*/, Body&& body) {
    for (Index begin = 0; begin < extent; begin += step) body(OneCore{}, trip_at(begin, step, extent));
  }

  template <class Work, class Action>
  [[gnu::always_inline]] static void perform(const Work& /*work*/, Action&& action) {
    action();
  }
};

inline constexpr Index small_side = 48;

/// `even_step(extent, limit)`, without its divisions.
inline Index small_even_step(Index extent, Index limit) {
  static constexpr auto steps = [] {
    std::array<std::array<std::uint8_t, small_side + 1>, max_tile_cols + 1> table{};
    for (Index most = 1; most <= max_tile_cols; ++most) {
      for (Index size = 0; size <= small_side; ++size) table[most][size] = static_cast<std::uint8_t>(even_step(size, most));
    }
    return table;
  }();
  return steps[limit][extent];
}

/// Whether `multiply_small` takes it.
template <class T>
[[gnu::always_inline]] inline bool is_small(const Product<T>& product) {
  constexpr auto side = static_cast<std::uint64_t>(is_complex<T> ? 32 : small_side);
  const auto within = [](Index extent) { return static_cast<std::uint64_t>(extent - 1) < side; };
  return within(product.c.rows) && within(product.c.cols) && within(product.a.cols) && product.c.row_stride == 1 &&
         product.alpha != T{0};
}

/// Even tiles, so that no edge tile is too small to fill the pipelines.
template <class T>
[[gnu::always_inline]] inline NativePlan small_plan(const Kernel<T>& kernel, const Product<T>& product) {
  const Index m = product.c.rows;
  const Index n = product.c.cols;
  const Index tallest = kernel.broadcast.best.mr;
  const int shift = std::countr_zero(static_cast<std::uint64_t>(kernel.lanes));
  const Index mr = m <= tallest ? m : small_even_step((m + kernel.lanes - 1) >> shift, tallest >> shift) << shift;
  NativePlan plan;
  plan.nest.block = {mr, small_even_step(n, kernel.broadcast.max_cols(mr)), product.a.cols, m, n};
  plan.nest.pack = {product.a.row_stride != 1, false};
  return plan;
}

template <class T>
[[gnu::always_inline]] inline void multiply_small(const Kernel<T>& kernel, const Product<T>& product) {
  const Index m = product.c.rows;
  const Index n = product.c.cols;
  const Tiles<T>& tiles = kernel.broadcast;
  Panels<T> a = in_place(product.a);
  const Panels<T> b = in_place(product.b.transposed());
  alignas(64) std::array<std::byte, small_side * small_side * sizeof(double)> storage;
  if (a.row_stride != 1) {
    const Index height = (m + kernel.lanes - 1) & -kernel.lanes;
    T* const packed = reinterpret_cast<T*>(storage.data());
    kernel.pack({m, a.depth, a.row_stride, a.step, m, height, 0}, a.origin.get(), packed);
    a = in_place<T>({{packed}, m, a.depth, 1, height, a.conjugated});
  }
  const RegisterKernel<T> micro_kernel(tiles, product.alpha, a, b, product.beta, product.c.col_stride);
  if (m <= tiles.best.mr && n <= tiles.max_cols(m)) {
    return micro_kernel(a.origin.get(), b.origin.get(), product.c.origin.get(), m, n);
  }
  macro_kernel(OneCore{}, small_plan(kernel, product).nest, micro_kernel, a, b, product.c);
}

}  // namespace weft
