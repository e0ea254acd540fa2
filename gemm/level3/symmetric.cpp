#include "gemm/level3/symmetric.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/gemm.hpp"
#include "gemm/level3/structured.hpp"
#include "gemm/native_node.hpp"

namespace weft {
namespace {

template <class T>
class SmallSquare {
 public:
  static constexpr Index most = small_side<T>;

  View<T> view(Index side) {
    return {{reinterpret_cast<T*>(storage_.data())},
            side,
            side,
            1,
            round_up(side, buffer_alignment / bytes_of<T>)};
  }

 private:
  alignas(buffer_alignment) std::array<std::byte, most * most * sizeof(T)> storage_;
};

template <class T>
[[gnu::noinline]] void multiply_unfolded(const Operation<T>& operation, const Folded<T>& a,
                                         std::optional<Index> threads) {
  SmallSquare<T> room;
  View<T> square = room.view(a.depth());
  square.conjugated = a.stored.conjugated;
  a.unfold(host_kernel<T>(), square);
  Product<T> product = operation;
  product.a = square;
  if (operation.side == Side::right) std::swap(product.a, product.b);
  multiply_on_host(product, threads);
}

/// Strips of columns, each just as tall as the triangle is there.
template <class T>
void multiply_small_strips(const Product<T>& product, const Band<T>& triangle) {
  const Kernel<T>& kernel = host_kernel<T>();
  const SmallProduct<T> small(kernel, product);
  alignas(buffer_alignment) std::array<std::byte, SmallProduct<T>::room_bytes> room;
  const T* const a = small.a_panel(product.a.origin.get(), room.data());
  const Index width = std::max<Index>(kernel.lanes, 4);
  for (Index first = 0; first < triangle.cols; first += width) {
    const Range cols = trip_at(first, width, triangle.cols);
    const Range rows = triangle.rows_in(cols);
    multiply_in_tiles(kernel, small.micro_kernel, a + rows.begin, &product.b(0, first),
                      &product.c(rows.begin, first),
                      {static_cast<std::int32_t>(rows.size), static_cast<std::int32_t>(cols.size)});
  }
}

/// Sums on the stack, where tiles may overstep the diagonal. Returns whether that is the quicker way.
template <class T>
[[gnu::noinline]] bool multiply_on_stack(const Product<T>& product, const Band<T>& c,
                                         std::optional<Index> threads) {
  const Kernel<T>& kernel = host_kernel<T>();
  SmallSquare<T> room;
  const Product<T> sums{1, product.a, product.b, 0, room.view(c.rows)};
  if (c.rows > kernel.lanes && is_small(sums)) {
    multiply_small_strips(sums, c);
  } else if (c.rows <= 2 * kernel.lanes) {
    multiply_on_host(sums, threads);
  } else {
    return false;
  }
  kernel.merge(product.alpha, sums.c, product.beta, c);
  return true;
}

}  // namespace

template <class T>
void multiply_by_symmetric(const Operation<T>& operation, std::optional<Index> threads) {
  if (operation.alpha == T{0}) return scale(NativeNode({}, 1), operation.beta, operation.c);
  const bool hermitian = operation.routine == Routine::hemm;
  const auto a = Folded<T>::of(operation.a, operation.triangle, hermitian);
  if (a.depth() <= SmallSquare<T>::most) return multiply_unfolded(operation, a, threads);
  if (operation.side == Side::left)
    return multiply_structured<T>(
        {{operation.alpha, a, {{operation.b.transposed()}}}, operation.beta, {operation.c}}, threads);
  const auto turned = Folded<T>::of(operation.a.transposed(), opposite(operation.triangle), hermitian);
  multiply_structured<T>({{operation.alpha, {{operation.b}}, turned}, operation.beta, {operation.c}},
                         threads);
}

template <class T>
void multiply_into_triangle(const Product<T>& product, Triangle triangle, std::optional<Index> threads) {
  const auto c = Band<T>::of(product.c, triangle);
  if (c.row_stride != 1 && c.col_stride == 1)
    return multiply_into_triangle(product.transposed(), opposite(triangle), threads);
  if (product.shape().k == 0) return scale(NativeNode({}, 1), product.beta, c);
  if (c.row_stride == 1 && c.rows <= SmallSquare<T>::most && multiply_on_stack(product, c, threads)) return;
  multiply_structured<T>({{product.alpha, {{product.a}}, {{product.b.transposed()}}}, product.beta, c},
                         threads);
}

#define WEFT_INSTANTIATE(T)                                                       \
  template void multiply_by_symmetric(const Operation<T>&, std::optional<Index>); \
  template void multiply_into_triangle(const Product<T>&, Triangle, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
