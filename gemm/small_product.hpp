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

/// Even tiles, so that no edge tile is too small to fill the pipelines.
template <class T>
TileShape small_tile(const Kernel<T>& kernel, Index m, Index n);

/// For any operands that lie as the product's do. An A whose rows are not adjacent is transposed first.
template <class T>
struct SmallProduct {
  static constexpr Index room_bytes = small_side<T> * small_side<T> * sizeof(T);

  SmallProduct(const Kernel<T>& kernel, const Product<T>& product)
      : micro_kernel(kernel.broadcast, product.alpha, in_place(product.a), in_place(product.b.transposed()),
                     product.beta, product.c.col_stride),
        rows_(product.c.rows),
        a_row_stride_(product.a.row_stride) {
    if (a_row_stride_ == 1) return;
    micro_kernel.args.a_step = (rows_ + kernel.lanes - 1) & -kernel.lanes;
    micro_kernel.args.a_stride = 1;
    transpose_ = kernel.broadcast.by_rows[std::min(rows_, kernel.lanes)]->transpose;
  }

  /// A as the tiles read it, which takes up `a_step × depth` elements of `room` if it is transposed.
  const T* a_panel(const T* a, std::byte* room) const {
    if (a_row_stride_ == 1) return a;
    T* const packed = reinterpret_cast<T*>(room);
    transpose_(a, a_row_stride_, rows_, micro_kernel.args.depth, packed, micro_kernel.args.a_step);
    return packed;
  }

  RegisterKernel<T> micro_kernel;

 private:
  Index rows_;
  Index a_row_stride_;
  TransposeFunction<T> transpose_ = nullptr;
};

template <class T>
void multiply_small(const Kernel<T>& kernel, const Product<T>& product) {
  const SmallProduct<T> small(kernel, product);
  alignas(buffer_alignment) std::array<std::byte, SmallProduct<T>::room_bytes> room;
  const T* const a = small.a_panel(product.a.origin.get(), room.data());
  const View<T>& c = product.c;
  if (small.micro_kernel.fits(c.rows, c.cols)) return small.micro_kernel(a, product.b.origin.get(), c);
  multiply_in_tiles(kernel, small.micro_kernel, a, product.b.origin.get(), c.origin.get(),
                    {static_cast<std::int32_t>(c.rows), static_cast<std::int32_t>(c.cols)});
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
