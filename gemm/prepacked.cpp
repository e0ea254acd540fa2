#include "gemm/prepacked.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/gemm.hpp"
#include "gemm/native_nest.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/native_node.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

/// The blocking that is built into a packed operand. It cannot depend on the other operand's shape.
template <class T>
PlanRequest fixed_blocking(Index k) {
  const KernelTraits kernel(host_kernel<T>());
  PlanRequest request;
  request.mr = kernel.tile.mr;
  request.nr = kernel.tile.nr;
  request.kc = choose_packed_nest({max_extent, max_extent, k}, request, kernel, 1).block.kc;
  return request;
}

}  // namespace

template <class T>
Prepacked<T>::Prepacked(const View<const T>& operand, bool is_a, bool transposed) : is_a_(is_a), transposed_(transposed) {
  const PlanRequest block = fixed_blocking<T>(operand.cols);
  const Index width = is_a != transposed ? *block.mr : *block.nr;
  const Index height = round_up(operand.rows, width);
  memory_ = Pages(height * operand.cols * bytes_of<T>);
  operand_ = {{{memory_.as<T>()}, operand.rows, operand.cols, 0, 0, operand.conjugated}, width};
  for (Index begin = 0; begin < operand.cols && height > 0; begin += *block.kc) {
    const Range depth = trip_at(begin, *block.kc, operand.cols);
    host_kernel<T>().pack({operand.rows, depth.size, operand.row_stride, operand.col_stride, width, width, depth.size * width},
                          operand.at(0, begin).get(), memory_.as<T>() + height * begin);
  }
}

template <class T>
void multiply_prepacked(const Product<T>& product, const Prepacked<T>* a, const Prepacked<T>* b, std::optional<Index> threads) {
  const bool transposed = (a != nullptr ? a : b)->transposed();
  const Product<T> oriented = transposed ? product.transposed() : product;
  if (transposed) std::swap(a, b);
  ProductLayout layout = ProductLayout::of(oriented);
  layout.a.packed = a != nullptr;
  layout.b.packed = b != nullptr;
  const KernelTraits kernel(host_kernel<T>());
  const ThreadLease lease(estimated_cycles(layout.shape, kernel), threads);
  NestPlan plan = choose_nest(layout, layout.shape, TileForm::broadcast, fixed_blocking<T>(oriented.a.cols), kernel, lease.threads());
  plan.pack = {plan.pack.a && a == nullptr, plan.pack.b && b == nullptr};
  const NativeNode node(thread_scratch(packing_bytes(plan, layout.shape, lease.threads(), bytes_of<T>)), lease.threads());
  multiply(node, plan, host_kernel<T>(), oriented.alpha, a != nullptr ? a->operand() : Whole<T>{oriented.a},
           b != nullptr ? b->operand() : Whole<T>{oriented.b.transposed()}, oriented.beta, oriented.c);
}

#define WEFT_INSTANTIATE(T)      \
  template class Prepacked<T>; \
  template void multiply_prepacked(const Product<T>&, const Prepacked<T>*, const Prepacked<T>*, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
