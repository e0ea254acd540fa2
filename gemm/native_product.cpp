#include "gemm/native_product.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/quick_copy.hpp"

namespace weft {
namespace {

Index buffer_stride(Index rows, Index element_bytes) {
  return round_up(rows, buffer_alignment / element_bytes);
}

template <class T>
View<T> take_buffer(NativeNode& node, Index rows, Index cols) {
  const Index stride = buffer_stride(rows, bytes_of<T>);
  return {node.scratch<T>(stride * cols), rows, cols, 1, stride};
}

/// Into `c`, which stands for the part's own.
template <class T, class Stored>
void multiply_into(NativeNode node, const NestPlan& nest, const Kernel<T>& kernel,
                   const Product<Stored>& part, const View<T>& c) {
  multiply(node, nest, kernel, part.alpha, Whole<Stored>{part.a}, Whole<Stored>{part.b.transposed()},
           part.beta, c);
}

/// If `buffered`, it works on a copy of C whose rows are adjacent. The bits are the same, and half precision
/// is rounded once.
template <class T, class Stored>
void multiply_block(NativeNode node, const NestPlan& nest, const Kernel<T>& kernel,
                    const Product<Stored>& block, bool buffered) {
  if constexpr (!is_half<Stored>) {
    if (!buffered) return multiply_into(node, nest, kernel, block, block.c);
  }
  const View<T> sums = take_buffer<T>(node, block.c.rows, block.c.cols);
  if (block.beta != T{0}) copy_quickly(kernel, block.c, sums);
  multiply_into(node, nest, kernel, block, sums);
  copy_quickly(kernel, sums, block.c);
}

/// Sums each part of k in scratch of its own, then adds those up in order: the bits follow from the split
/// alone.
template <class T, class Stored>
void multiply_split(NativeNode node, const NestPlan& nest, const Kernel<T>& kernel,
                    const Product<Stored>& block, Index k_step) {
  const Shape shape = block.shape();
  const Index parts = ceil_div(shape.k, k_step);
  const View<T> sums = take_buffer<T>(node, shape.m, shape.n * parts);
  node.loop(shape.k, k_step, true, [&](NativeNode core, Range depth) {
    const Product<Stored> part{
        1, block.a.block({0, shape.m}, depth), block.b.block(depth, {0, shape.n}), 0, {}};
    multiply_into(core, nest, kernel, part,
                  sums.block({0, shape.m}, {depth.begin / k_step * shape.n, shape.n}));
  });
  for (Index col = shape.n; col < sums.cols; ++col) {
    T* const total = &sums(0, col % shape.n);
    const T* const part = &sums(0, col);
#pragma omp simd
    for (Index i = 0; i < shape.m; ++i) total[i] += part[i];
  }
  const auto scaled = [](T factor, T value) { return factor == T{1} ? value : factor * value; };
  for_each_entry(block.c, [&](Index i, Index j) {
    const T sum = scaled(block.alpha, sums(i, j));
    block.c(i, j) = Stored(block.beta == T{0} ? sum : sum + scaled(block.beta, block.c(i, j)));
  });
}

/// `part` of a product, of which `depths` are summed side by side.
Index part_bytes(const NestPlan& nest, const Shape& part, bool buffered, Index depths, Index team,
                 Index element_bytes) {
  const Index buffer =
      buffered || depths > 1 ? buffer_stride(part.m, element_bytes) * part.n * depths * element_bytes : 0;
  return buffer + (depths > 1 ? std::min(team, depths) * packing_bytes(nest, part, 1, element_bytes)
                              : packing_bytes(nest, part, team, element_bytes));
}

}  // namespace

Index native_scratch_bytes(const NativePlan& plan, const Shape& shape, Index threads, Index element_bytes) {
  const Shape whole = plan.transposed ? shape.transposed() : shape;
  if (whole.multiply_adds() == 0) return 0;
  const Shape part = largest_part(plan.split, whole, element_bytes);
  const Index blocks =
      plan.split.m * plan.split.n == 1 ? 1 : ceil_div(whole.m, part.m) * ceil_div(whole.n, part.n);
  const Index depths = plan.split.k == 1 ? 1 : ceil_div(whole.k, part.k);
  Index bytes = part_bytes(plan.nest, part, plan.buffered, depths, blocks > 1 ? 1 : threads, element_bytes);
  if (const EdgePlan& edge = plan.edge; edge.rows > 0) {
    const Shape rows{edge.rows, part.n, whole.k};
    bytes = std::max(bytes, part_bytes(edge.nest, edge.transposed ? rows.transposed() : rows, edge.transposed,
                                       1, 1, element_bytes));
  }
  return std::min(threads, blocks) * bytes;
}

template <class T>
void multiply_native(NativeNode node, const NativePlan& plan, const Kernel<Accumulator<T>>& kernel,
                     const Product<T>& product) {
  const Product<T> whole = plan.transposed ? product.transposed() : product;
  const Shape shape = whole.shape();
  if (shape.multiply_adds() == 0) return scale(node, whole.beta, whole.c);
  const Shape part = largest_part(plan.split, shape, bytes_of<Accumulator<T>>);
  const Index row_parts = ceil_div(shape.m, part.m);
  node.loop(row_parts * ceil_div(shape.n, part.n), 1, true, [&](NativeNode team, Range trip) {
    const Range rows = trip_at(trip.begin % row_parts * part.m, part.m, shape.m);
    const Range cols = trip_at(trip.begin / row_parts * part.n, part.n, shape.n);
    const Index edge_begin = std::clamp(shape.m - plan.edge.rows, rows.begin, rows.end());
    const Product<T> block = whole.block({rows.begin, edge_begin - rows.begin}, cols);
    if (block.c.rows > 0) {
      if (part.k < shape.k) {
        multiply_split(team, plan.nest, kernel, block, part.k);
      } else {
        multiply_block(team, plan.nest, kernel, block, plan.buffered);
      }
    }
    if (edge_begin == rows.end()) return;
    const Product<T> edge = whole.block({edge_begin, rows.end() - edge_begin}, cols);
    multiply_block(team, plan.edge.nest, kernel, plan.edge.transposed ? edge.transposed() : edge,
                   plan.edge.transposed);
  });
}

#define WEFT_INSTANTIATE(T)                                                                   \
  template void multiply_native(NativeNode, const NativePlan&, const Kernel<Accumulator<T>>&, \
                                const Product<T>&);
WEFT_FOR_EACH_STORED(WEFT_INSTANTIATE)

}  // namespace weft
