#include "gemm/batch/solvers.hpp"

#include "gemm/batch/factorise.hpp"
#include "gemm/batch/lanes.hpp"
#include "gemm/pages.hpp"

namespace weft {
namespace {

constexpr Index most_interleaved_side = 48;
constexpr Index most_interleaved_right_sides = 8;

/// One operand of as many problems as there are lanes, in scratch.
template <class T>
class Pack {
 public:
  /// `shape` has the problems' own strides. Odd ones here keep the columns from sharing cache sets.
  Pack(const Band<const T>& shape, T* scratch) : by_rows_(shape.row_stride != 1) {
    const Band<const T> stored = by_rows_ ? shape.transposed() : shape;
    col_stride_ = stored.col_stride;
    entries_ = {{{scratch},
                 stored.rows,
                 stored.cols,
                 kernel_.lanes,
                 (stored.rows | 1) * kernel_.lanes,
                 stored.conjugated},
                stored.least,
                stored.most};
  }

  static Index room(const View<const T>& shape) {
    return (shape.rows + 1) * (shape.cols + 1) * interleave_width<T>;
  }

  View<T> view() const { return by_rows_ ? entries_.transposed() : entries_; }
  void gather(const T* const* from) const { kernel_.gather(from, col_stride_, entries_); }
  void scatter(T* const* to) const { kernel_.scatter(entries_, to, col_stride_); }

 private:
  const LaneKernel<T>& kernel_ = for_host<LaneKernel<T>>();
  bool by_rows_;
  Index col_stride_;
  Band<T> entries_;
};

template <class T>
class Solver {
 public:
  Solver(const Batch<T>& batch, const Portion& portion)
      : batch_(batch), operation_(batch.operation), portion_(portion) {}

  void run() const {
    T* const scratch = is_interleavable() ? scratch_or_null() : nullptr;
    const Range problems = portion_.problems;
    if (scratch == nullptr) {
      for (Index problem = problems.begin; problem < problems.end(); ++problem)
        factorises() ? factorise_one(problem) : solve_one(problem);
    } else if (factorises()) {
      factorise_interleaved(scratch);
    } else {
      solve_interleaved(scratch);
    }
  }

 private:
  bool factorises() const {
    return operation_.routine == Routine::potrf || operation_.routine == Routine::getrf;
  }
  bool is_cholesky() const {
    return operation_.routine == Routine::potrf || operation_.routine == Routine::potrs;
  }

  bool is_interleavable() const {
    const auto is_contiguous = [](const View<const T>& view) {
      return view.row_stride == 1 || view.col_stride == 1;
    };
    const View<T>& c = operation_.c;
    return 2 * batch_.count > kernel_.lanes && c.rows <= most_interleaved_side && is_contiguous(c) &&
           (factorises() ? c.cols <= most_interleaved_side
                         : c.cols <= most_interleaved_right_sides && is_contiguous(operation_.a));
  }

  T* scratch_or_null() const {
    try {
      return reinterpret_cast<T*>(
          thread_scratch((Pack<T>::room(operation_.a) + Pack<T>::room(operation_.c)) * bytes_of<T>).data());
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  /// Transposed, an upper triangle is the lower one of the conjugate matrix, whose factor is the transpose of
  /// U.
  View<T> as_lower(const View<T>& square) const {
    return operation_.triangle == Triangle::lower ? square : square.transposed();
  }

  Band<const T> used_part(const View<const T>& square) const {
    return is_cholesky() ? Band<const T>::of(square, operation_.triangle) : Band<const T>{square};
  }

  /// In the order in which a solve applies them.
  std::array<TriangularFactor<T>, 2> factors_in(const View<const T>& a) const {
    if (is_cholesky()) {
      const View<const T> lower = operation_.triangle == Triangle::lower ? a : a.adjoint();
      return {
          {{lower, Triangle::lower, Diagonal::stored}, {lower.adjoint(), Triangle::upper, Diagonal::stored}}};
    }
    if (operation_.system == System::plain)
      return {{{a, Triangle::lower, Diagonal::unit}, {a, Triangle::upper, Diagonal::stored}}};
    const View<const T> turned = operation_.system == System::adjoint ? a.adjoint() : a.transposed();
    return {{{turned, Triangle::lower, Diagonal::stored}, {turned, Triangle::upper, Diagonal::unit}}};
  }

  std::span<const int> pivots_of(Index problem) const {
    return is_cholesky() ? std::span<const int>()
                         : std::span<const int>(batch_.pivots[problem], operation_.c.rows);
  }

  View<T> c_of(Index problem) const {
    View<T> c = operation_.c;
    c.origin.base = batch_.c[problem];
    return c;
  }

  /// Whether the solve can go on.
  bool begin_solve(Index problem) const {
    const std::span<const int> pivots = pivots_of(problem);
    if (std::ranges::any_of(pivots, [&](int row) { return row < 1 || row > std::ssize(pivots); })) {
      portion_.fail(problem, bad_pivot_code);
      return false;
    }
    if (operation_.system == System::plain) exchange_rows(c_of(problem), pivots);
    return true;
  }

  void end_solve(Index problem) const {
    if (operation_.system != System::plain) exchange_rows(c_of(problem), pivots_of(problem), 0, true);
  }

  void factorise_one(Index problem) const {
    const int failed = is_cholesky() ? cholesky(as_lower(c_of(problem)), portion_.threads)
                                     : lu(c_of(problem), batch_.pivots[problem], portion_.threads);
    if (failed != 0) portion_.fail(problem, failed);
  }

  void solve_one(Index problem) const {
    if (!begin_solve(problem)) return;
    for (const TriangularFactor<T>& factor : factors_in(batch_[problem].a))
      factor.solve(c_of(problem), portion_.threads);
    end_solve(problem);
  }

  /// Calls `work(problems, count)` on packs of those that `admit` takes. Spare lanes repeat the last problem.
  template <class Admit, class Work>
  void for_each_pack(Admit admit, Work work) const {
    std::array<Index, max_lanes> problems;
    for (Index next = portion_.problems.begin; next < portion_.problems.end();) {
      Index count = 0;
      for (; count < kernel_.lanes && next < portion_.problems.end(); ++next) {
        if (admit(next)) problems[count++] = next;
      }
      if (count == 0) return;
      std::fill(problems.begin() + count, problems.begin() + kernel_.lanes, problems[count - 1]);
      work(problems, count);
    }
  }

  template <class U>
  std::array<U*, max_lanes> places_of(const Places<U>& all,
                                      const std::array<Index, max_lanes>& problems) const {
    std::array<U*, max_lanes> places;
    for (Index lane = 0; lane < kernel_.lanes; ++lane) places[lane] = all[problems[lane]];
    return places;
  }

  void factorise_interleaved(T* scratch) const {
    const Pack<T> pack(used_part(operation_.c), scratch);
    for_each_pack([](Index) { return true; },
                  [&](const auto& problems, Index count) {
                    const auto places = places_of(batch_.c, problems);
                    std::array<int, max_lanes> failed;
                    pack.gather(places.data());
                    is_cholesky() ? kernel_.across.cholesky(as_lower(pack.view()), failed.data())
                                  : kernel_.across.lu(pack.view(), places_of(batch_.pivots, problems).data(),
                                                      failed.data());
                    pack.scatter(places.data());
                    for (Index lane = 0; lane < count; ++lane) {
                      if (failed[lane] != 0) portion_.fail(problems[lane], failed[lane]);
                    }
                  });
  }

  void solve_interleaved(T* scratch) const {
    const Pack<T> factors(used_part(operation_.a), scratch);
    const Pack<T> sides({operation_.c}, scratch + Pack<T>::room(operation_.a));
    for_each_pack([&](Index problem) { return begin_solve(problem); },
                  [&](const auto& problems, Index count) {
                    const auto places = places_of(batch_.c, problems);
                    factors.gather(places_of(batch_.a, problems).data());
                    sides.gather(places.data());
                    for (const auto& [t, triangle, diagonal] : factors_in(factors.view()))
                      kernel_.solve(t, triangle, diagonal, sides.view());
                    sides.scatter(places.data());
                    for (Index lane = 0; lane < count; ++lane) end_solve(problems[lane]);
                  });
  }

  const LaneKernel<T>& kernel_ = for_host<LaneKernel<T>>();
  const Batch<T>& batch_;
  const Operation<T>& operation_;
  const Portion& portion_;
};

}  // namespace

template <class T>
void factorise_or_solve(const Batch<T>& batch, const Portion& portion) {
  Solver<T>(batch, portion).run();
}

#define WEFT_INSTANTIATE(T) template void factorise_or_solve(const Batch<T>&, const Portion&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
