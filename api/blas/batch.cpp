// The C entry points of batches: weft's own, and MKL's for GEMM.
#include <weft/weft.h>

#include "api/blas/errors.hpp"
#include "api/blas/signatures.hpp"
#include "gemm/batch/interleaved.hpp"
#include "gemm/batch/schedule.hpp"

namespace weft::blas {
namespace {

/// Where a batch's own arguments stand in its call.
struct Positions {
  int group_count;
  int group_sizes;
  int layout;
  std::initializer_list<Field> list;

  int of(Field field) const { return layout + position_of(field, list); }
};

/// `read(group, first_of_group)` gives a group's call.
template <class T, class Int, class Read>
class CalledGroups final : public Groups {
 public:
  CalledGroups(Int size, const Int* counts, const Positions& positions, Read read)
      : size_(size), counts_(counts), positions_(positions), read_(read) {}

  Index size() const override { return size_; }
  Index count(Index group) const override { return std::max<Index>(counts_[group], 0); }
  [[gnu::flatten]] double cycles(Index group) const override {
    return batched_cycles<T>(work_of(read_(group, 0).operation()));
  }

  [[gnu::flatten]] void perform(const Portion& portion) const override {
    const Index count = counts_[portion.group];
    const auto call = read_(portion.group, portion.first_of_group);
    const Field bad = call.bad_field();
    if (bad == Field::none && count >= 0) return weft::perform(call.batch(count), portion);
    portion.fail_all(-(count < 0 ? positions_.group_sizes : positions_.of(bad)));
  }

 private:
  Int size_;
  const Int* counts_;
  const Positions& positions_;
  Read read_;
};

/// `info` is as weft.h describes it.
void run_reporting(const Groups& groups, int* info, int info_position) {
  const int asked = info == nullptr ? WEFT_REPORT_NONE : *info;
  if (asked < WEFT_REPORT_EACH_PROBLEM || asked > WEFT_REPORT_NONE) {
    *info = -info_position;
    return;
  }
  const auto report = static_cast<Report>(asked - WEFT_REPORT_EACH_PROBLEM);
  int* const codes = info == nullptr ? nullptr : info + 1;
  std::fill_n(codes, codes_in(report, groups), 0);
  Verdicts verdicts(report, codes);
  perform_all(groups, verdicts, {});
  if (info != nullptr) *info = report == Report::none ? 0 : groups.size() < 0 ? -1 : verdicts.code();
}

/// The good groups are done, and then the handler hears of the first bad one.
void run_handling(const Groups& groups, const char* name, const Positions& positions, bool wide) {
  Verdicts verdicts(Report::any, nullptr);
  perform_all(groups, verdicts, {});
  if (groups.size() < 0) return report_c(name, positions.group_count, wide);
  if (verdicts.code() != 0) report_c(name, -verdicts.code(), wide);
}

template <class T, class Int>
void run_strided(const char* name, const Call<Routine::gemm, T>& call, Int count) {
  using enum Field;
  // Each stride stands where its matrix does here.
  const Positions positions{
      0, 18, 1, {trans_a, trans_b, m, n, k, alpha, none, lda, a, none, ldb, b, beta, none, ldc, c}};
  const bool overlaps = call.c.stride == 0 && count > 1 && call.m > 0 && call.n > 0;
  const Field bad = call.a.stride < 0 ? a : call.b.stride < 0 ? b : call.c.stride < 0 || overlaps ? c : none;
  if (bad != none && call.bad_field() == none) return report_c(name, positions.of(bad), sizeof(Int) == 8);
  const auto read = [&](Index /*group*/, Index /*first*/) -> const auto& { return call; };
  run_handling(CalledGroups<T, Int, decltype(read)>(1, &count, positions, read), name, positions,
               sizeof(Int) == 8);
}

template <class T>
void run_interleaved(const char* name, Call<Routine::gemm, T> call, Index count) {
  using enum Field;
  call.lda = std::max<Index>(call.trans_a == no_trans ? call.m : call.k, 1);
  call.ldb = std::max<Index>(call.trans_b == no_trans ? call.k : call.n, 1);
  call.ldc = std::max<Index>(call.m, 1);
  const Field bad = call.bad_field();
  if (bad != none || count < 0)
    return report_c(name, bad == none ? 11 : position_of(bad, {trans_a, trans_b, m, n, k}), false);
  multiply_interleaved<T>(call.batch(1)[0], count, {});
}

}  // namespace

#define WEFT_GROUPS(routine, T, Int)                         \
  const auto read = [=](Index group, Index first_of_group) { \
    const Way way{group, first_of_group};                    \
    Call<Routine::routine, T> call{.layout = layout};        \
    WEFT_LIST_##routine(WEFT_READ);                          \
    return call;                                             \
  };                                                         \
  const CalledGroups<T, Int, decltype(read)> groups(group_count, group_sizes, positions, read);

#define WEFT_OWN_BATCH(x, T, routine)                                                                 \
  namespace x##routine##_entry {                                                                      \
    using Way = GroupedWay<Routine::routine, T, int>;                                                 \
    WEFT_EXPORTED void weft_##x##routine##_batch(int group_count, const int* group_sizes, int layout, \
                                                 WEFT_LIST_##routine(WEFT_PARAMETER), int* info) {    \
      const Positions positions{1, 2, 3, {WEFT_LIST_##routine(WEFT_FIELD)}};                          \
      WEFT_GROUPS(routine, T, int)                                                                    \
      run_reporting(groups, info, 4 + static_cast<int>(positions.list.size()));                       \
    }                                                                                                 \
  }

WEFT_IN_BLAS_TYPES(WEFT_OWN_BATCH, gemm)
WEFT_IN_OTHER_TYPES(WEFT_OWN_BATCH, gemm)
WEFT_REST_OF_LEVEL_3(WEFT_OWN_BATCH)
WEFT_IN_BLAS_TYPES(WEFT_OWN_BATCH, potrf)
WEFT_IN_BLAS_TYPES(WEFT_OWN_BATCH, potrs)
WEFT_IN_BLAS_TYPES(WEFT_OWN_BATCH, getrf)
WEFT_IN_BLAS_TYPES(WEFT_OWN_BATCH, getrs)

#define WEFT_LIST_strided(X)                                                                     \
  X(trans_a), X(trans_b), X(m), X(n), X(k), X(alpha), X(a), X(lda), X##_STRIDE(a), X(b), X(ldb), \
      X##_STRIDE(b), X(beta), X(c), X(ldc), X##_STRIDE(c)
#define WEFT_PARAMETER_STRIDE(name) Way::Parameter<Field::lda> stride_##name
#define WEFT_READ_STRIDE(name) call.name.stride = stride_##name

#define WEFT_MKL_BATCHES(x, T, Int, suffix)                                                                 \
  namespace x##_grouped##suffix {                                                                           \
    using Way = GroupedWay<Routine::gemm, T, Int>;                                                          \
    WEFT_EXPORTED void cblas_##x##gemm_batch##suffix(int layout, WEFT_LIST_gemm(WEFT_PARAMETER),            \
                                                     Int group_count, const Int* group_sizes) {             \
      const Positions positions{15, 16, 1, {WEFT_LIST_gemm(WEFT_FIELD)}};                                   \
      WEFT_GROUPS(gemm, T, Int)                                                                             \
      run_handling(groups, "cblas_" #x "gemm_batch", positions, sizeof(Int) == 8);                          \
    }                                                                                                       \
  }                                                                                                         \
  namespace x##_strided##suffix {                                                                           \
    using Way = CWay<Routine::gemm, T, Int>;                                                                \
    WEFT_EXPORTED void cblas_##x##gemm_batch_strided##suffix(int layout, WEFT_LIST_strided(WEFT_PARAMETER), \
                                                             Int count) {                                   \
      const Way way;                                                                                        \
      Call<Routine::gemm, T> call{.layout = layout};                                                        \
      WEFT_LIST_strided(WEFT_READ);                                                                         \
      run_strided("cblas_" #x "gemm_batch_strided", call, count);                                           \
    }                                                                                                       \
  }

#define WEFT_LIST_interleaved(X) X(trans_a), X(trans_b), X(m), X(n), X(k), X(alpha), X(a), X(b), X(beta), X(c)

#define WEFT_GEMM_BATCHES(x, T, routine)                                                              \
  WEFT_MKL_BATCHES(x, T, std::int32_t, )                                                              \
  WEFT_MKL_BATCHES(x, T, std::int64_t, _64)                                                           \
  namespace x##_interleaved {                                                                         \
    using Way = CWay<Routine::gemm, T, int>;                                                          \
    WEFT_EXPORTED void weft_##x##gemm_interleaved(WEFT_LIST_interleaved(WEFT_PARAMETER), int count) { \
      const Way way;                                                                                  \
      Call<Routine::gemm, T> call;                                                                    \
      WEFT_LIST_interleaved(WEFT_READ);                                                               \
      run_interleaved("weft_" #x "gemm_interleaved", call, count);                                    \
    }                                                                                                 \
  }

WEFT_IN_BLAS_TYPES(WEFT_GEMM_BATCHES, gemm)

}  // namespace weft::blas
