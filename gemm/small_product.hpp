// A small product is one block: it enters the nest at the macro-kernel, with no plan to choose, no scratch to
// find and no threads. Nanoseconds count here, so a product of one tile is a single call from its caller.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "gemm/micro_kernel.hpp"

namespace weft {

template <class T>
inline constexpr Index small_side = is_complex<T> ? 32 : 48;

template <class T>
bool has_small_sides(const Shape& shape) {
  const auto within = [](Index extent) { return static_cast<std::uint64_t>(extent - 1) < small_side<T>; };
  return within(shape.m) && within(shape.n) && within(shape.k);
}

/// Whether `multiply_small` takes it.
template <class T>
bool is_small(const Product<T>& product) {
  return has_small_sides<T>(product.shape()) && product.c.row_stride == 1 &&
         (product.a.row_stride == 1 || product.a.col_stride == 1);
}

/// What `multiply_small` does, as a plan.
template <class T>
NativePlan small_plan(const Kernel<T>& kernel, const Product<T>& product);

/// Small enough to be passed in one register.
struct SmallSize {
  std::int32_t rows;
  std::int32_t cols;
};

/// The rest of `multiply_small`, for a product of several tiles.
template <class T>
void multiply_in_tiles(const Kernel<T>& kernel, const RegisterKernel<T>& micro_kernel, const T* a, const T* b,
                       T* c, SmallSize size);

template <class T>
void multiply_small(const Kernel<T>& kernel, const Product<T>& product) {
  const auto& [alpha, a, b, beta, c] = product;
  RegisterKernel<T> micro_kernel(kernel.broadcast, alpha, in_place(a), in_place(b.transposed()), beta,
                                 c.col_stride);
  const T* a_panel = a.origin.get();
  alignas(buffer_alignment) std::array<std::byte, small_side<T> * small_side<T> * sizeof(T)> storage;
  if (a.row_stride != 1) {
    const Index step = (c.rows + kernel.lanes - 1) & -kernel.lanes;
    micro_kernel.args.a_step = step;
    micro_kernel.args.a_stride = 1;
    T* const packed = reinterpret_cast<T*>(storage.data());
    kernel.broadcast.by_rows[std::min(c.rows, kernel.lanes)]->transpose(
        std::exchange(a_panel, packed), a.row_stride, c.rows, a.cols, packed, step);
  }
  if (micro_kernel.fits(c.rows, c.cols))
    return micro_kernel(a_panel, b.origin.get(), c.origin.get(), c.rows, c.cols);
  multiply_in_tiles(kernel, micro_kernel, a_panel, b.origin.get(), c.origin.get(),
                    {static_cast<std::int32_t>(c.rows), static_cast<std::int32_t>(c.cols)});
}

/// Either way round, as C is stored. Returns whether it was small.
template <class T>
bool multiply_if_small(const Kernel<T>& kernel, const Product<T>& product) {
  if (is_small(product)) {
    multiply_small(kernel, product);
  } else if (is_small(product.transposed())) {
    multiply_small(kernel, product.transposed());
  } else {
    return false;
  }
  return true;
}

}  // namespace weft
