// What the planners need to know of a kernel and of a product, without their element type.
#pragma once

#include <array>

#include "gemm/kernel.hpp"
#include "gemm/view.hpp"

namespace weft {

struct KernelTraits {
  template <class T>
  explicit KernelTraits(const Kernel<T>& kernel)
      : element_bytes(bytes_of<T>),
        parts(parts_of<T>),
        lanes(kernel.lanes),
        tile(kernel.broadcast.best),
        dot_tile(kernel.dot.best),
        only_own_panels(kernel.only_own_panels),
        slowness(kernel.slowness) {
    for (Index height = 1; height * lanes <= tile.mr; ++height) {
      max_cols[height] = kernel.broadcast.max_cols(height * lanes);
      max_vectors = height;
    }
  }

  Index element_bytes;
  Index parts;
  Index lanes;
  TileShape tile;
  TileShape dot_tile;
  bool only_own_panels;
  Index slowness;
  Index max_vectors = 0;
  std::array<Index, 5> max_cols{};  ///< of a broadcast tile, by its height in vectors
};

/// Whether tiles of the best height would leave one vector of rows over, whose tile has too few sums to keep
/// the pipelines even half full. Lower and wider tiles then do better, unless the rows are many.
constexpr bool leaves_a_sliver(Index vectors, Index best_vectors, Index best_sums_per_vector) {
  return best_sums_per_vector <= 4 && best_vectors == 3 && vectors > 3 && vectors <= 16 && vectors % 3 == 1;
}

struct ProductLayout {
  struct Strides {
    Index across;         ///< from one row to the next
    Index along;          ///< from one column to the next
    bool packed = false;  ///< beforehand, or else by a rule of its own
  };

  template <class T>
  static ProductLayout of(const Product<T>& product) {
    return {product.shape(),
            {product.a.row_stride, product.a.col_stride},
            {product.b.col_stride, product.b.row_stride},
            {product.c.row_stride, product.c.col_stride},
            is_half<T>};
  }

  ProductLayout transposed() const { return {shape.transposed(), b, a, {c.along, c.across}, converted}; }

  bool lies_by_rows() const { return c.across != 1 && c.along == 1; }

  /// Whether the tiles can work on C where it lies.
  bool has_plain_c() const { return c.across == 1 && !converted; }

  Shape shape;
  Strides a;  ///< as m × k
  Strides b;  ///< as n × k
  Strides c;
  bool converted = false;  ///< the operands are stored in a narrower type than the kernel's
};

}  // namespace weft
