#include "gemm/prepacked.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/gemm.hpp"
#include "gemm/native_nest.hpp"
#include "gemm/native_node.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

/// It is built into a packed operand, so it cannot depend on the other operand's shape.
template <class T>
Index packed_kc(Index k) {
  static const Index deepest =
      choose_packed_nest({max_extent, max_extent, max_extent}, {}, host_traits<T>(), 1).block.kc;
  return even_step(k, deepest);
}

}  // namespace

template <class T>
Prepacked<T>::Prepacked(const View<const T>& operand, bool is_a, bool transposed) : transposed_(transposed) {
  const Index kc = packed_kc<T>(operand.cols);
  const TileShape tile = host_traits<T>().tile;
  const Index width = is_a != transposed ? tile.mr : tile.nr;
  const Index height = round_up(operand.rows, width);
  memory_ = Pages(height * operand.cols * bytes_of<T>);
  operand_ = {{{memory_.as<T>()}, operand.rows, operand.cols, 0, 0, operand.conjugated}, width};
  for (Index begin = 0; begin < operand.cols && height > 0; begin += kc) {
    const Range depth = trip_at(begin, kc, operand.cols);
    host_kernel<T>().pack(
        {operand.rows, depth.size, operand.row_stride, operand.col_stride, width, width, depth.size * width},
        operand.at(0, begin).get(), memory_.as<T>() + height * begin);
  }
}

template <class T>
void multiply_prepacked(const Product<T>& product, const Prepacked<T>* a, const Prepacked<T>* b,
                        std::optional<Index> threads) {
  const bool transposed = (a != nullptr ? a : b)->transposed();
  const Product<T> oriented = transposed ? product.transposed() : product;
  if (transposed) std::swap(a, b);
  ProductLayout layout = ProductLayout::of(oriented);
  layout.a.packed = a != nullptr;
  layout.b.packed = b != nullptr;
  const KernelTraits& kernel = host_traits<T>();
  PlanRequest request;
  request.kc = packed_kc<T>(oriented.a.cols);
  if (a != nullptr) request.mr = kernel.tile.mr;
  if (b != nullptr) request.nr = kernel.tile.nr;
  const ThreadLease lease(estimated_cycles(layout.shape, kernel), threads);
  NestPlan plan = choose_nest(layout, layout.shape, TileForm::broadcast, request, kernel, lease.threads());
  plan.pack = {plan.pack.a && a == nullptr, plan.pack.b && b == nullptr};
  const NativeNode node(thread_scratch(packing_bytes(plan, layout.shape, lease.threads(), bytes_of<T>)),
                        lease.threads());
  multiply(node, plan, host_kernel<T>(), oriented.alpha, a != nullptr ? a->operand() : Whole<T>{oriented.a},
           b != nullptr ? b->operand() : Whole<T>{oriented.b.transposed()}, oriented.beta, oriented.c);
}

#define WEFT_INSTANTIATE(T)                                                                     \
  template class Prepacked<T>;                                                                  \
  template void multiply_prepacked(const Product<T>&, const Prepacked<T>*, const Prepacked<T>*, \
                                   std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
