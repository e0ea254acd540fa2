#include "gemm/native_product.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/native_plan.hpp"

namespace weft {
namespace {

Index sums_stride(Index rows, Index element_bytes) { return round_up(rows, buffer_alignment / element_bytes); }

template <class T>
void multiply_part(NativeNode node, const NestPlan& nest, const Kernel<T>& kernel, const Product<T>& part) {
  multiply(node, nest, kernel, part.alpha, Whole<T>{part.a}, Whole<T>{part.b.transposed()}, part.beta, part.c);
}

/// Sums each part of k in scratch of its own, then adds those up in order: the bits follow from the split alone.
template <class T>
void multiply_buffered(NativeNode node, const NestPlan& nest, const Kernel<T>& kernel, const Product<T>& block,
                       Index k_step) {
  const Shape shape = block.shape();
  const Index parts = ceil_div(shape.k, k_step);
  const Index stride = sums_stride(shape.m, bytes_of<T>);
  const View<T> sums{node.scratch<T>(stride * shape.n * parts), shape.m, shape.n * parts, 1, stride};
  node.loop(shape.k, k_step, true, [&](NativeNode core, Range depth) {
    const View<T> own = sums.block({0, shape.m}, {depth.begin / k_step * shape.n, shape.n});
    multiply_part<T>(core, nest, kernel,
                     {1, block.a.block({0, shape.m}, depth), block.b.block(depth, {0, shape.n}), 0, own});
  });
  T* const total = sums.origin.get();
  for (Index part = 1; part < parts; ++part) {
    for (Index j = 0; j < shape.n; ++j) {
      const T* const column = total + (part * shape.n + j) * stride;
#pragma omp simd
      for (Index i = 0; i < shape.m; ++i) total[i + j * stride] += column[i];
    }
  }
  const T alpha = block.alpha;
  const T beta = block.beta;
  const View<T> c = block.c;
  const auto scaled = [](T factor, T value) { return factor == T{1} ? value : factor * value; };
  for_each_entry(c, [&](Index i, Index j) {
    const T sum = scaled(alpha, total[i + j * stride]);
    c(i, j) = beta == T{0} ? sum : sum + scaled(beta, c(i, j));
  });
}

}  // namespace

Index native_scratch_bytes(const NativePlan& plan, const Shape& shape, Index threads, Index element_bytes) {
  const Shape whole = plan.transposed ? Shape{shape.n, shape.m, shape.k} : shape;
  if (whole.multiply_adds() == 0) return 0;
  const Shape part = largest_part(plan.split, whole, element_bytes);
  const Index blocks = ceil_div(whole.m, part.m) * ceil_div(whole.n, part.n);
  const Index depths = ceil_div(whole.k, part.k);
  const Index team = blocks > 1 ? 1 : threads;
  const Index sums = plan.buffered ? sums_stride(part.m, element_bytes) * part.n * depths * element_bytes : 0;
  const Index packing = depths > 1 ? std::min(team, depths) * packing_bytes(plan.nest, part, 1, element_bytes)
                                   : packing_bytes(plan.nest, part, team, element_bytes);
  return std::min(threads, blocks) * (sums + packing);
}

template <class T>
void multiply_native(NativeNode node, const NativePlan& plan, const Kernel<T>& kernel, const Product<T>& product) {
  const Product<T> whole = plan.transposed ? product.transposed() : product;
  const Shape shape = whole.shape();
  if (shape.multiply_adds() == 0) return multiply_part(node, plan.nest, kernel, whole);
  const Shape part = largest_part(plan.split, shape, bytes_of<T>);
  const Index row_parts = ceil_div(shape.m, part.m);
  node.loop(row_parts * ceil_div(shape.n, part.n), 1, true, [&](NativeNode team, Range trip) {
    const Range rows = trip_at(trip.begin % row_parts * part.m, part.m, shape.m);
    const Range cols = trip_at(trip.begin / row_parts * part.n, part.n, shape.n);
    const Product<T> block{whole.alpha, whole.a.block(rows, {0, shape.k}), whole.b.block({0, shape.k}, cols),
                           whole.beta, whole.c.block(rows, cols)};
    plan.buffered ? multiply_buffered(team, plan.nest, kernel, block, part.k) : multiply_part(team, plan.nest, kernel, block);
  });
}

#define WEFT_INSTANTIATE(T) template void multiply_native(NativeNode, const NativePlan&, const Kernel<T>&, const Product<T>&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
