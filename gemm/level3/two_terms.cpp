#include "gemm/gemm.hpp"
#include "gemm/level3/shares.hpp"
#include "gemm/level3/structured.hpp"
#include "gemm/level3/symmetric.hpp"
#include "gemm/native_node.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/pages.hpp"
#include "gemm/quick_copy.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

constexpr Index mirror_bytes = 16 << 10;  // of Xᵀ at a time
constexpr Index shallow = 24;             // a k at which a second pass over C costs more than copying A and B
constexpr Index deep = 160;               // a k beside which moving X from core to core costs little

/// Room that is too small for huge pages comes quickly from the heap. Nothing, if it is larger or has run
/// out.
std::optional<Pages> quick_room(Index bytes) {
  try {
    if (bytes < Pages::least_huge_bytes) return Pages(bytes);
  } catch (const std::bad_alloc&) {
    // The caller goes term by term.
  }
  return {};
}

/// A rank-2k update is X + Xᵀ. So a small or a deep one takes one whole GEMM, which packs each operand once
/// and wastes no work on the diagonal. A shallow one is a single term that is twice as deep.
template <class T>
struct RankTwoUpdate {
  /// Whole lines, but not so many that the columns fall into the same few sets of a cache.
  Index stride() const {
    constexpr Index line = buffer_alignment / bytes_of<T>;
    const Index lines = ceil_div(c.rows, line);
    return (lines % 16 == 0 ? lines + 1 : lines) * line;
  }
  Index room_bytes() const { return stride() * c.rows * bytes_of<T>; }

  View<const T> turned(const View<const T>& view) const {
    return hermitian ? view.adjoint() : view.transposed();
  }

  void term_by_term(Range cols, std::optional<Index> most) const {
    const Band<T> band = Band<T>::of(c, triangle);
    const Range rows = band.rows_in(cols);
    const auto term = [&](T factor, const View<const T>& left, const View<const T>& right) {
      const Range depth{0, a.cols};
      return Term<T>{factor, {{left.block(rows, depth)}}, {{turned(right).transposed().block(cols, depth)}}};
    };
    multiply_structured<T>(
        {term(alpha, a, b), beta, band.block(rows, cols), term(conjugated_if(hermitian, alpha), b, a)}, most);
  }

  /// Adds X and its mirror image to these columns of C.
  [[gnu::noinline]] void fold(const View<const T>& x, Range all_cols) const {
    const Kernel<T>& kernel = host_kernel<T>();
    const auto band = Band<T>::of(c, triangle);
    alignas(buffer_alignment) std::array<std::byte, mirror_bytes> room;
    const Index width = mirror_bytes / bytes_of<T> / x.col_stride & -4;
    for (Index first = all_cols.begin; first < all_cols.end(); first += width) {
      const Range cols = trip_at(first, width, all_cols.end());
      const Range rows = band.rows_in(cols);
      const View<T> mirror{
          {reinterpret_cast<T*>(room.data())}, rows.size, cols.size, 1, x.col_stride, hermitian};
      copy_quickly<T>(kernel, x.transposed().block(rows, cols), mirror);
      kernel.merge(1, x.block(rows, cols), beta, band.block(rows, cols));
      kernel.merge(1, mirror, 1, band.block(rows, cols));
    }
  }

  Product<T> x_in(T* room) const { return {alpha, a, turned(b), 0, {{room}, c.rows, c.rows, 1, stride()}}; }

  /// Computes just the parts of X that these columns of C need.
  void through(T* room, Range cols, const PlanRequest& request, std::optional<Index> most) const {
    const Product<T> x = x_in(room);
    const Range rows = Band<T>::of(c, triangle).rows_in(cols);
    const Range beside{triangle == Triangle::lower ? cols.end() : 0, rows.size - cols.size};
    multiply_planned(host_kernel<T>(), x.block(rows, cols), request, most);
    if (beside.size > 0) multiply_planned(host_kernel<T>(), x.block(cols, beside), request, most);
    fold(x.c, cols);
  }

  [[gnu::noinline]] void through_stack(Range cols, const PlanRequest& request,
                                       std::optional<Index> most) const {
    alignas(buffer_alignment) std::array<std::byte, SmallProduct<T>::room_bytes> room;
    through(reinterpret_cast<T*>(room.data()), cols, request, most);
  }

  void update_columns(Range cols, const PlanRequest& request, std::optional<Index> most) const {
    if (c.rows <= small_side<T>) return through_stack(cols, request, most);
    const std::optional<Pages> room = quick_room(room_bytes());
    room ? through(room->as<T>(), cols, request, most) : term_by_term(cols, most);
  }

  /// Each thread has an X of its own, so that none of it leaves that thread's cache.
  void share_columns(double cycles) const {
    const KernelTraits& kernel = host_traits<T>();
    const PlanRequest pinned = pinned_request(ProductLayout::of(x_in(nullptr)), kernel);
    const ThreadLease lease(cycles, threads);
    const Index team = lease.threads();
    const auto border = [&](Index thread) {
      return columns_with(real(thread) / real(team), outline_of(Band<T>::of(c, triangle)), kernel.lanes);
    };
    NativeNode({}, team).loop(team, 1, true, [&](NativeNode /*core*/, Range trip) {
      const Index first = border(trip.begin);
      const Range cols{first, border(trip.end()) - first};
      if (cols.size > 0) update_columns(cols, pinned, 1);
    });
  }

  /// [A B] times [B A]ᵀ, both within a copy of [A B A], passes over C only once.
  void as_one_term() const {
    const Index k = a.cols;
    const std::optional<Pages> room = quick_room(3 * k * stride() * bytes_of<T>);
    if (!room) return term_by_term({0, c.cols}, threads);
    const auto columns = [&](Index first, Index count) {
      return View<T>{{room->as<T>() + first * stride()}, c.rows, count, 1, stride()};
    };
    const auto put = [&](T factor, const View<const T>& from, Index first) {
      View<T> to = columns(first, k);
      copy_quickly(host_kernel<T>(), from, to);
      to.conjugated = is_complex<T> && from.conjugated;
      if (factor != T{1} || to.conjugated) host_kernel<T>().merge(factor, to, 0, {to});
    };
    put(alpha, a, 0);
    put(1, b, k);
    put(1, columns(0, k), 2 * k);
    multiply_into_triangle<T>({1, columns(0, 2 * k), turned(columns(k, 2 * k)), beta, c}, triangle, threads);
  }

  void run() const {
    if (a.cols == 0 || alpha == T{0})
      return multiply_into_triangle<T>({0, a, turned(b), beta, c}, triangle, threads);
    const Range all{0, c.cols};
    if (c.rows > std::max(small_side<T>, 2 * parts_of<T> * a.cols))
      return a.cols <= shallow ? as_one_term() : term_by_term(all, threads);
    if (c.row_stride != 1 || room_bytes() >= Pages::least_huge_bytes) return term_by_term(all, threads);
    const double cycles = estimated_cycles({c.rows, c.cols, a.cols}, host_traits<T>());
    useful_threads(cycles) == 1 || a.cols >= deep ? update_columns(all, no_request, threads)
                                                  : share_columns(cycles);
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
