#include "gemm/level3/structured.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/gemm.hpp"
#include "gemm/native_nest.hpp"
#include "gemm/native_node.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/pages.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

/// The fewest blocks along a triangle's side that keep all threads busy. One on the diagonal is half the
/// work.
Index blocks_along_triangle(Index threads) {
  for (Index side = 1;; ++side) {
    const Index halves =
        std::max(2 * ceil_div(side * (side - 1) / 2, threads), ceil_div(side * side, threads));
    if (8 * halves * threads <= 9 * side * side) return side;
  }
}

template <class T>
ProductLayout layout_of(const Structured<T>& product) {
  const auto strides = [](const Folded<T>& operand) {
    return ProductLayout::Strides{operand.stored.row_stride, operand.stored.col_stride,
                                  operand.meets_diagonal()};
  };
  const View<T>& c = product.c;
  return {{c.rows, c.cols, product.a.depth()},
          strides(product.a),
          strides(product.b),
          {c.row_stride, c.col_stride}};
}

/// Each thread takes whole blocks of C. Those on a triangle's diagonal come last, to even out the ends.
template <class T>
void multiply_in_blocks(NativeNode node, const NestPlan& nest, const Shape& part,
                        const Structured<T>& product) {
  const Index row_parts = ceil_div(product.c.rows, part.m);
  const Index col_parts = ceil_div(product.c.cols, part.n);
  node.loop(row_parts * col_parts, 1, true, [&](NativeNode core, Range trip) {
    const Index col_part = trip.begin % col_parts;
    const Index row_part = (trip.begin / col_parts + col_part + 1) % row_parts;
    const Range rows = trip_at(row_part * part.m, part.m, product.c.rows);
    const Range cols = trip_at(col_part * part.n, part.n, product.c.cols);
    const Range depth{0, product.a.depth()};
    if (const Band<T> block = product.c.block(rows, cols); !block.is_empty()) {
      multiply(core, nest, host_kernel<T>(), product.alpha, product.a.block(rows, depth),
               product.b.block(cols, depth), product.beta, block);
    }
  });
}

template <class T>
[[gnu::noinline]] void multiply_on_stack(const Structured<T>& product, const ProductLayout& layout) {
  alignas(buffer_alignment) std::array<std::byte, frugal_bytes> storage;
  multiply_in_blocks(NativeNode(storage, 1), frugal_plan(layout, host_traits<T>()).nest, layout.shape,
                     product);
}

}  // namespace

template <class T>
void multiply_structured(const Structured<T>& product, std::optional<Index> threads) {
  if (product.c.row_stride != 1 && product.c.col_stride == 1)
    return multiply_structured<T>({product.alpha, product.b, product.a, product.beta, product.c.transposed()},
                                  threads);
  const KernelTraits& kernel = host_traits<T>();
  const ProductLayout layout = layout_of(product);
  const bool whole = product.c.is_whole();
  try {
    const ThreadLease lease(estimated_cycles(layout.shape, kernel) / (whole ? 1 : 2), threads);
    const Index team = lease.threads();
    const Index side = blocks_along_triangle(team);
    Shape part =
        largest_part(whole && team > 1 ? blocks_for(layout.shape, team, kernel) : Shape{side, side, 1},
                     layout.shape, bytes_of<T>);
    if (!whole) part.n = part.m;
    const NestPlan nest = choose_nest(layout, part, TileForm::broadcast, {}, kernel, 1);
    const auto scratch = thread_scratch(team * packing_bytes(nest, part, 1, bytes_of<T>));
    multiply_in_blocks(NativeNode(scratch, team), nest, part, product);
  } catch (const std::bad_alloc&) {
    multiply_on_stack(product, layout);  // nothing allocates once C has been touched
  }
}

#define WEFT_INSTANTIATE(T) template void multiply_structured(const Structured<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
