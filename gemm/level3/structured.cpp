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
ProductLayout layout_of(const Term<T>& term, const View<T>& c) {
  const auto strides = [](const Folded<T>& operand) {
    return ProductLayout::Strides{operand.stored.row_stride, operand.stored.col_stride,
                                  operand.meets_diagonal()};
  };
  return {{c.rows, c.cols, term.a.depth()}, strides(term.a), strides(term.b), {c.row_stride, c.col_stride}};
}

using Nests = std::array<NestPlan, 2>;  // of the terms

template <class T, class Choose>
Nests nests_for(const Structured<T>& product, Choose choose) {
  const NestPlan first = choose(layout_of(product.first, product.c));
  return {first, product.second ? choose(layout_of(*product.second, product.c)) : first};
}

/// Each thread takes whole blocks of C. Those on a triangle's diagonal come last, to even out the ends.
template <class T>
void multiply_in_blocks(NativeNode node, const Nests& nests, const Shape& part,
                        const Structured<T>& product) {
  const Index row_parts = ceil_div(product.c.rows, part.m);
  const Index col_parts = ceil_div(product.c.cols, part.n);
  node.loop(row_parts * col_parts, 1, true, [&](NativeNode core, Range trip) {
    const Index col_part = trip.begin % col_parts;
    const Index row_part = (trip.begin / col_parts + col_part + 1) % row_parts;
    const Range rows = trip_at(row_part * part.m, part.m, product.c.rows);
    const Range cols = trip_at(col_part * part.n, part.n, product.c.cols);
    const Band<T> block = product.c.block(rows, cols);
    if (block.is_empty()) return;
    const auto add = [&](const NestPlan& nest, const Term<T>& term, T beta) {
      const Range depth{0, term.a.depth()};
      Folded<T> b = term.b.block(cols, depth);
      b.broadcast = true;
      const auto into = [&](const auto& c) {
        multiply(core, nest, host_kernel<T>(), term.alpha, term.a.block(rows, depth), b, beta, c);
      };
      block.is_whole() ? into(static_cast<const View<T>&>(block)) : into(block);
    };
    add(nests[0], product.first, product.beta);
    if (product.second) add(nests[1], *product.second, 1);
  });
}

template <class T>
[[gnu::noinline]] void multiply_on_stack(const Structured<T>& product, const Shape& shape) {
  alignas(buffer_alignment) std::array<std::byte, frugal_bytes> storage;
  const auto frugal = [](const ProductLayout& layout) { return frugal_plan(layout, host_traits<T>()).nest; };
  multiply_in_blocks(NativeNode(storage, 1), nests_for(product, frugal), shape, product);
}

}  // namespace

template <class T>
void multiply_structured(const Structured<T>& product, std::optional<Index> threads) {
  const auto& [first, beta, c, second] = product;
  if (c.row_stride != 1 && c.col_stride == 1) {
    return multiply_structured<T>(
        {first.transposed(), beta, c.transposed(), second ? std::optional(second->transposed()) : second},
        threads);
  }
  const KernelTraits& kernel = host_traits<T>();
  const Shape shape{c.rows, c.cols, first.a.depth()};
  const bool whole = c.is_whole();
  try {
    const ThreadLease lease(estimated_cycles(shape, kernel) / (whole || second ? 1 : 2), threads);
    const Index team = lease.threads();
    const Index side = blocks_along_triangle(team);
    Shape part = largest_part(whole && team > 1 ? blocks_for(shape, team, kernel) : Shape{side, side, 1},
                              shape, bytes_of<T>);
    if (!whole) part.n = part.m;
    Index bytes = 0;
    const Nests nests = nests_for(product, [&](const ProductLayout& layout) {
      const NestPlan nest = choose_nest(layout, part, TileForm::broadcast, {}, kernel, 1);
      bytes = std::max(bytes, packing_bytes(nest, part, 1, bytes_of<T>));
      return nest;
    });
    multiply_in_blocks(NativeNode(thread_scratch(team * bytes), team), nests, part, product);
  } catch (const std::bad_alloc&) {
    multiply_on_stack(product, shape);  // nothing allocates once C has been touched
  }
}

#define WEFT_INSTANTIATE(T) template void multiply_structured(const Structured<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
