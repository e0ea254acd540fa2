// The C++ interface of batches, and of single calls, which are batches of one.
#include "api/checks.hpp"
#include "gemm/batch/interleaved.hpp"
#include "gemm/batch/schedule.hpp"
#include "gemm/batch/solvers.hpp"

namespace weft {
namespace {

static_assert(batch::bad_pivot == bad_pivot_code);

template <class T>
Places<T> places_of(const batch::Matrices<T>& matrices) {
  return {matrices.first.data, matrices.stride, matrices.list};
}

template <class T>
Batch<T> batch_of(const batch::Group<T>& group) {
  const View<T> c = view_of(group.c.first);
  return {{{group.alpha, view_of(group.a.first), view_of(group.b.first), group.beta, c},
           group.routine,
           group.side,
           group.triangle,
           group.diagonal,
           group.system},
          group.count,
          places_of(group.a),
          places_of(group.b),
          places_of(group.c),
          {group.pivots, group.routine == Routine::getrs ? c.rows : std::min(c.rows, c.cols)}};
}

template <class T>
int fault_of(const Batch<T>& all) {
  const Routine routine = all.operation.routine;
  if (all.count <= 0) return all.count < 0 ? batch::negative_size : 0;
  if (!is_blas_type<T> && routine != Routine::gemm) return batch::unsupported_type;
  const Operation<T> first = all[0];
  const int fault = fault_of<T>(first, routine, first.side);
  if (fault != 0 || first.c.rows == 0 || first.c.cols == 0) return fault;
  if (routine >= Routine::getrf && all.pivots.first == nullptr) return batch::missing_data;
  return all.count > 1 && all.c.list == nullptr && all.c.stride == 0 ? batch::overlapping_c : 0;
}

template <class T>
class ListedGroups final : public Groups {
 public:
  explicit ListedGroups(std::span<const batch::Group<T>> groups) : groups_(groups) {}

  Index size() const override { return std::ssize(groups_); }
  Index count(Index group) const override { return std::max<Index>(groups_[group].count, 0); }
  double cycles(Index group) const override {
    return batched_cycles<T>(work_of(batch_of(groups_[group]).operation));
  }

  void perform(const Portion& portion) const override {
    const Batch<T> all = batch_of(groups_[portion.group]);
    if (const int fault = fault_of(all); fault != 0) return portion.fail_all(fault);
    if (all.count > 0) weft::perform(all, portion);
  }

 private:
  std::span<const batch::Group<T>> groups_;
};

std::vector<int> run_groups(const Groups& groups, Report report, int threads) {
  const std::optional<Index> most = chosen(Routine::gemm, threads, "threads", max_threads);
  std::vector<int> codes(static_cast<std::size_t>(codes_in(report, groups)));
  Verdicts verdicts(report, codes.data());
  perform_all(groups, verdicts, most);
  return report == Report::any ? std::vector{verdicts.code()} : codes;
}

template <class T>
void run_single(const batch::Group<T>& group, int threads) {
  const Operation<T> operation = batch_of(group)[0];
  if (const int fault = fault_of<T>(operation, group.routine, group.side); fault != 0)
    refuse(group.routine, group.side, fault, sizes_of<T>(operation));
  perform_level3(operation, chosen(group.routine, threads, "threads", max_threads));
}

template <class T>
View<T> view_of(const Interleaved<T>& all) {
  MatrixRef<T> one =
      (all.is_transposed() ? row_major<T> : column_major<T>)(all.data(), all.rows(), all.cols(), 0);
  one.conjugated = all.is_conjugated();
  return view_of(one);
}

template <class T>
void run_interleaved(T alpha, const Interleaved<T>& a, const Interleaved<T>& b, T beta,
                     const Interleaved<T>& c, int threads) {
  const Product<T> product{alpha, view_of(a), view_of(b), beta, view_of(c)};
  if (const int fault = fault_of(product); fault != 0)
    refuse(Routine::gemm, Side::left, fault, sizes_of(product));
  if (a.count() != c.count() || b.count() != c.count())
    refuse(Routine::gemm, "A, B and C hold different numbers of problems; make them equal");
  multiply_interleaved(c.is_transposed() ? product.transposed() : product, c.count(),
                       chosen(Routine::gemm, threads, "threads", max_threads));
}

}  // namespace

#define WEFT_DEFINE_RUN(T)                                                                            \
  std::vector<int> batch::run(const Group<T>* groups, std::size_t size, Report report, int threads) { \
    return run_groups(ListedGroups<T>({groups, size}), report, threads);                              \
  }
WEFT_FOR_EACH_STORED(WEFT_DEFINE_RUN)

#define WEFT_DEFINE(T)                                                                                  \
  void detail::run_one(const batch::Group<T>& group, int threads) { run_single(group, threads); }       \
  void gemm(T alpha, const Interleaved<T>& a, const Interleaved<T>& b, T beta, const Interleaved<T>& c, \
            int threads) {                                                                              \
    run_interleaved(alpha, a, b, beta, c, threads);                                                     \
  }
WEFT_FOR_EACH_ELEMENT(WEFT_DEFINE)

}  // namespace weft
