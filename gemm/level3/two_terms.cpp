#include "gemm/gemm.hpp"
#include "gemm/level3/structured.hpp"
#include "gemm/level3/symmetric.hpp"
#include "gemm/pages.hpp"
#include "gemm/quick_copy.hpp"

namespace weft {
namespace {

/// A rank-2k update is X + Xᵀ. So a small one takes one whole GEMM, and wastes no work on the diagonal.
template <class T>
struct RankTwoUpdate {
  Index stride() const { return round_up(c.rows, buffer_alignment / bytes_of<T>); }
  Index room_bytes() const { return 2 * stride() * c.rows * bytes_of<T>; }

  View<const T> turned(const View<const T>& view) const {
    return hermitian ? view.adjoint() : view.transposed();
  }

  void term_by_term() const {
    const Term<T> first{alpha, {{a}}, {{turned(b).transposed()}}};
    const Term<T> second{conjugated_if(hermitian, alpha), {{b}}, {{turned(a).transposed()}}};
    multiply_structured<T>({first, beta, Band<T>::of(c, triangle), second}, threads);
  }

  void fold(T* room) const {
    const Kernel<T>& kernel = host_kernel<T>();
    const View<T> x{{room}, c.rows, c.rows, 1, stride()};
    View<T> mirror = x;
    mirror.origin = x.at(0, c.rows);
    mirror.conjugated = hermitian;
    multiply_on_host<T>({alpha, a, turned(b), 0, x}, threads);
    copy_quickly<T>(kernel, x.transposed(), mirror);
    kernel.merge(1, x, beta, Band<T>::of(c, triangle));
    kernel.merge(1, mirror, 1, Band<T>::of(c, triangle));
  }

  [[gnu::noinline]] void fold_on_stack() const {
    alignas(buffer_alignment) std::array<std::byte, 2 * SmallProduct<T>::room_bytes> room;
    fold(reinterpret_cast<T*>(room.data()));
  }

  void run() const {
    if (a.cols == 0 || alpha == T{0})
      return multiply_into_triangle<T>({0, a, turned(b), beta, c}, triangle, threads);
    if (c.row_stride != 1) return term_by_term();
    if (c.rows <= small_side<T>) return fold_on_stack();
    if (c.rows > 4 * host_kernel<T>().broadcast.best.mr || room_bytes() >= Pages::least_huge_bytes)
      return term_by_term();
    Pages room;
    try {
      room = Pages(room_bytes());
    } catch (const std::bad_alloc&) {
      return term_by_term();
    }
    fold(room.as<T>());
  }

  T alpha;
  View<const T> a;
  View<const T> b;
  T beta;
  View<T> c;
  Triangle triangle;
  bool hermitian;
  std::optional<Index> threads;
};

}  // namespace

template <class T>
void update_by_two_terms(const Operation<T>& operation, std::optional<Index> threads) {
  const auto& [alpha, a, b, beta, c] = static_cast<const Product<T>&>(operation);
  const bool hermitian = operation.routine == Routine::her2k;
  RankTwoUpdate<T> update{alpha, a, b, beta, c, operation.triangle, hermitian, threads};
  if (c.row_stride != 1) {  // a Hermitian matrix's transpose is its conjugate
    update.c = c.transposed();
    update.triangle = opposite(update.triangle);
    update.alpha = conjugated_if(hermitian, alpha);
    update.a.conjugated = a.conjugated != hermitian;
    update.b.conjugated = b.conjugated != hermitian;
  }
  update.run();
}

#define WEFT_INSTANTIATE(T) template void update_by_two_terms(const Operation<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
