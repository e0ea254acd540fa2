// A small product is one block: it enters the nest at the macro-kernel, with no plan to choose, no scratch to
// find and no threads. Nanoseconds count here, so a product of one tile is a single call from its caller.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gemm/micro_kernel.hpp"
#include "gemm/traits.hpp"

namespace weft {

template <class T>
inline constexpr Index small_side = std::is_same_v<T, f128> ? 16
                                    : is_complex<T>         ? 32
                                                            : 48;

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
NativePlan small_plan(const Kernel<T>& kernel, const ProductLayout& layout);

/// Small enough to be passed in one register.
struct SmallSize {
  std::int32_t rows;
  std::int32_t cols;
};

/// The rest of `multiply_small`, for a product of several tiles.
template <class T>
void multiply_in_tiles(const Kernel<T>& kernel, const RegisterKernel<T>& micro_kernel, const T* a, const T* b,
                       T* c, SmallSize size);

/// Made once, for any operands that lie as the product's do.
template <class T>
class SmallProduct {
 public:
  SmallProduct(const Kernel<T>& kernel, const Product<T>& product)
      : kernel_(kernel),
        micro_kernel_(kernel.broadcast, product.alpha, in_place(product.a), in_place(product.b.transposed()),
                      product.beta, product.c.col_stride),
        rows_(product.c.rows),
        cols_(product.c.cols),
        a_row_stride_(product.a.row_stride) {
    if (a_row_stride_ == 1) return;
    micro_kernel_.args.a_step = (rows_ + kernel.lanes - 1) & -kernel.lanes;
    micro_kernel_.args.a_stride = 1;
  }

  /// Calls `each(multiply)`, where `multiply(a, b, c)` has no choice left to make.
  template <class Each>
  void with(Each&& each) const {
    const TileArgs<T>& args = micro_kernel_.args;
    alignas(buffer_alignment) std::array<std::byte, small_side<T> * small_side<T> * sizeof(T)> storage;
    T* const packed = reinterpret_cast<T*>(storage.data());
    const TransposeFunction<T> transpose =
        a_row_stride_ == 1 ? nullptr : kernel_.broadcast.by_rows[std::min(rows_, kernel_.lanes)]->transpose;
    const auto a_panel = [&](const T* a) -> const T* {
      if (a_row_stride_ == 1) return a;
      transpose(a, a_row_stride_, rows_, args.depth, packed, args.a_step);
      return packed;
    };
    if (micro_kernel_.fits(rows_, cols_)) {
      const TileFunction<T> tile = kernel_.broadcast.function(rows_, cols_);
      return each([&](const T* a, const T* b, T* c) { tile(args, a_panel(a), b, c, rows_, cols_); });
    }
    each([&](const T* a, const T* b, T* c) {
      multiply_in_tiles(kernel_, micro_kernel_, a_panel(a), b, c,
                        {static_cast<std::int32_t>(rows_), static_cast<std::int32_t>(cols_)});
    });
  }

 private:
  const Kernel<T>& kernel_;
  RegisterKernel<T> micro_kernel_;
  Index rows_;
  Index cols_;
  Index a_row_stride_;
};

template <class T>
void multiply_small(const Kernel<T>& kernel, const Product<T>& product) {
  SmallProduct<T>(kernel, product).with([&](auto multiply) {
    multiply(product.a.origin.get(), product.b.origin.get(), product.c.origin.get());
  });
}

/// On copies in single precision.
template <Half H>
void multiply_small(const Kernel<float>& kernel, const Product<H>& product);

/// Either way round, as C is stored. Returns whether it was small.
template <class T>
bool multiply_if_small(const Kernel<Accumulator<T>>& kernel, const Product<T>& product) {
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
