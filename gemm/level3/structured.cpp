#include "gemm/level3/structured.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/gemm.hpp"
#include "gemm/level3/shares.hpp"
#include "gemm/native_nest.hpp"
#include "gemm/native_node.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/pages.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

std::vector<Block> blocks_of(const Outline& c, Index depth, Index threads, const KernelTraits& kernel) {
  if (!c.is_whole()) return deal_blocks(c, threads, kernel.lanes);
  const Shape shape{c.rows, c.cols, depth};
  const Shape part = largest_part(blocks_for(shape, threads, kernel), shape, kernel.element_bytes);
  std::vector<Block> blocks;
  for (Index col = 0; col < c.cols; col += part.n) {
    for (Index row = 0; row < c.rows; row += part.m)
      blocks.push_back({trip_at(row, part.m, c.rows), trip_at(col, part.n, c.cols)});
  }
  return blocks;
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

template <class T>
void multiply_in_blocks(NativeNode node, const Nests& nests, std::span<const Block> blocks,
                        const Structured<T>& product) {
  node.loop(std::ssize(blocks), 1, true, [&](NativeNode core, Range trip) {
    const Range rows = blocks[trip.begin].rows;
    const Range cols = blocks[trip.begin].cols;
    const Band<T> block = product.c.block(rows, cols);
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
[[gnu::noinline]] void multiply_on_stack(const Structured<T>& product, std::span<const Block> blocks) {
  alignas(buffer_alignment) std::array<std::byte, frugal_bytes> storage;
  const auto frugal = [](const ProductLayout& layout) { return frugal_plan(layout, host_traits<T>()).nest; };
  multiply_in_blocks(NativeNode(storage, 1), nests_for(product, frugal), blocks, product);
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
  const std::array<Block, 1> all{{{{0, c.rows}, {0, c.cols}}}};
  try {
    const ThreadLease lease(estimated_cycles(shape, kernel) / (c.is_whole() || second ? 1 : 2), threads);
    const Index team = lease.threads();
    const std::vector<Block> dealt =
        team > 1 ? blocks_of(outline_of(c), shape.k, team, kernel) : std::vector<Block>{};
    const auto blocks = team > 1 ? std::span<const Block>(dealt) : all;
    Shape part{0, 0, shape.k};
    for (const Block& block : blocks)
      part = {std::max(part.m, block.rows.size), std::max(part.n, block.cols.size), shape.k};
    Index bytes = 0;
    const Nests nests = nests_for(product, [&](const ProductLayout& layout) {
      const NestPlan nest = choose_nest(layout, part, TileForm::broadcast, {}, kernel, 1);
      bytes = std::max(bytes, packing_bytes(nest, part, 1, bytes_of<T>));
      return nest;
    });
    multiply_in_blocks(NativeNode(thread_scratch(team * bytes), team), nests, blocks, product);
  } catch (const std::bad_alloc&) {
    multiply_on_stack(product, all);  // nothing allocates once C has been touched
  }
}

#define WEFT_INSTANTIATE(T) template void multiply_structured(const Structured<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
