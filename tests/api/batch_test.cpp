// Batches of level 3, in C++ and in C, and the interleaved layout.
#include <gtest/gtest.h>
#include <weft/weft.h>

#include <deque>

#include "tests/api/blas.hpp"
#include "tests/api/problems.hpp"

namespace weft::test {
namespace {

/// Each problem has memory of its own.
template <class T>
class ListedGroup {
 public:
  ListedGroup(Level3Case drawn, Index count) : like_(drawn) {
    for (Index index = 0; index < count; ++index, ++drawn.spec.seed) {
      const batch::Group<T> one = problems.emplace_back(drawn).group();
      a_.push_back(one.a.first.data);
      b_.push_back(one.b.first.data);
      c_.push_back(one.c.first.data);
    }
  }

  batch::Group<T> group() const {
    batch::Group<T> all = like_.group();
    all.count = std::ssize(problems);
    all.a = batch::listed(all.a.first, a_.data());
    all.b = batch::listed(all.b.first, b_.data());
    all.c = batch::listed(all.c.first, c_.data());
    return all;
  }

  std::deque<Level3Problem<T>> problems;

 private:
  Level3Problem<T> like_;
  std::vector<const T*> a_, b_;
  std::vector<T*> c_;
};

template <class T>
bool gives_the_bits_of_single_calls() {
  std::deque<ListedGroup<T>> batched, single;
  std::vector<batch::Group<T>> groups;
  for (Index left = draw(0, 4); left > 0; --left) {
    const bool large = draw(0, 5) == 0;
    Level3Case drawn = draw_level3(large ? 170 : 30);
    drawn.spec.values = Values::real;
    const Index count = draw(0, large ? 3 : 25);
    single.emplace_back(drawn, count);
    groups.push_back(batched.emplace_back(drawn, count).group());
  }
  bool same = batch::run(groups, Report::any, static_cast<int>(draw(1, 5))) == std::vector{0};
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (Index index = 0; index < groups[group].count; ++index) {
      detail::run_one(single[group].problems[index].group(), 1);
      same = same && single[group].problems[index].c.same_bits(batched[group].problems[index].c);
    }
  }
  return same;
}

TEST(Batches, GiveTheBitsOfSingleCalls) {
  for_all([] { return with_any_type([]<class T>(T) { return gives_the_bits_of_single_calls<T>(); }); });
}

TEST(Batches, DoEachProblemOnceOnAnyThreads) {
  for_all([] {
    std::vector<batch::Group<float>> groups;
    std::deque<std::vector<float>> results;
    const std::vector<float> ones(300 * 300, 1);
    for (Index left = draw(1, 30); left > 0; --left) {
      const Index n = draw(0, 20) == 0 ? draw(100, 300) : draw(0, 24);
      const Index count = draw(0, n > 24 ? 3 : 60);
      float* const c = results.emplace_back(count * n * n, real(-n)).data();
      groups.push_back(batch::gemm(count, 1, column_major(ones.data(), n, n), column_major(ones.data(), n, n),
                                   1, batch::strided(column_major(c, n, n), n * n)));
    }
    batch::run(groups, Report::none, static_cast<int>(draw(2, 7)));
    return std::ranges::all_of(results, [](const auto& c) { return c == std::vector<float>(c.size()); });
  });
}

/// Three groups of 1 × 1 matrices. The second has a bad ldc, and the third's second matrix is singular.
TEST(Batches, ReportErrorsInFourWays) {
  const std::map<int, std::vector<int>> expected{{WEFT_REPORT_EACH_PROBLEM, {-7, 0, -7, -7, 0, 1, 9}},
                                                 {WEFT_REPORT_EACH_GROUP, {-7, 0, -7, 1, 9, 9, 9}},
                                                 {WEFT_REPORT_ANY, {-7, 9, 9, 9, 9, 9, 9}},
                                                 {WEFT_REPORT_NONE, {0, 9, 9, 9, 9, 9, 9}}};
  for (const auto& [report, codes] : expected) {
    std::array<double, 5> c{4, 4, 4, 9, 0};
    const std::array places{c.data(), &c[1], &c[2], &c[3], &c[4]};
    const std::array sizes{1, 2, 2}, uplo{122, 122, 121}, n{1, 1, 1}, ldc{1, 0, 1};
    std::vector<int> info(7, 9);
    info[0] = report;
    weft_dpotrf_batch(3, sizes.data(), WEFT_ROW_MAJOR, uplo.data(), n.data(), places.data(), ldc.data(),
                      info.data());
    EXPECT_EQ(info, codes);
    EXPECT_EQ(c, (std::array<double, 5>{2, 4, 4, 3, 0}));
    // An info that was not set again is refused, since its length is unknown.
    weft_dpotrf_batch(3, sizes.data(), WEFT_ROW_MAJOR, uplo.data(), n.data(), places.data(), ldc.data(),
                      info.data());
    EXPECT_EQ(std::pair(info[0], c[0]), std::pair(-8, 2.0));
  }
}

TEST(Batches, ABadGroupLeavesTheOthersAlone) {
  std::array<float, 3> c{1, 1, 1};
  const auto one = [&](int index) { return batch::strided(column_major(&c[index], 1, 1), 0); };
  const float two = 2;
  const auto input = column_major(&two, 1, 1);
  const std::vector groups{batch::gemm(1, 1, input, column_major(&two, 0, 1), 1, one(0)),
                           batch::gemm(2, 1, input, input, 1, one(1)),
                           batch::syrk(1, Triangle::upper, 1, input, 1, one(2))};
  EXPECT_EQ(batch::run(groups),
            (std::vector<int>{batch::mismatched_sizes, batch::overlapping_c, batch::overlapping_c, 0}));
  EXPECT_EQ(c, (std::array<float, 3>{1, 1, 5}));
}

TEST(Batches, HaveMklsNames) {
  const std::array<c64, 4> a{c64(0, 1), 2, 3, 4};
  const std::array<c64, 2> scalars{1, 2};
  std::array<c64, 5> c{1, 1, 1, 1, 1};
  const std::array<const void*, 2> inputs{a.data(), &a[2]};
  const std::array<void*, 2> outputs{c.data(), &c[4]};
  const std::array<std::int64_t, 2> sides{2, 1}, depths{1, 2}, sizes{1, 1};
  const std::array trans_a{113, 111}, trans_b{111, 112};
  using Grouped = void (*)(int, const int*, const int*, const void*, const void*, const void*, const void*,
                           const void*, const void*, const void*, const void*, const void*, const void*,
                           const void*, std::int64_t, const void*);
  const std::array<std::int64_t, 2> leading{2, 2};
  reinterpret_cast<Grouped>(weft_symbol("cblas_zgemm_batch_64"))(
      101, trans_a.data(), trans_b.data(), &sides, &sides, &depths, &scalars, &inputs, &leading, &inputs,
      &leading, &scalars, &outputs, &sides, 2, &sizes);
  EXPECT_EQ(c, (std::array<c64, 5>{2, c64(1, -2), c64(1, 2), 5, 52}));
}

TEST(Batches, StridesPassTwoToTheThirtyOne) {
  constexpr int stride = 1 << 30;
  const Guarded<float> memory(Index{3} * stride + 1);
  float* const c = memory.items().data();
  const std::array<float, 4> a{1, 2, 3, 4};
  using Strided = void (*)(int, int, int, int, int, int, float, const float*, int, int, const float*, int,
                           int, float, float*, int, int, int);
  reinterpret_cast<Strided>(weft_symbol("cblas_sgemm_batch_strided"))(102, 111, 111, 1, 1, 1, 1, a.data(), 1,
                                                                      1, &a[1], 1, 0, 0, c, 1, stride, 4);
  for (Index problem = 0; problem < 4; ++problem) EXPECT_EQ(c[problem * stride], 2 * a[problem]);
}

template <class T>
bool interleaved_agrees_with_blis() {
  Case spec = draw_case(9);
  const Index count = draw(0, 40);
  const auto made = [&](Index rows, Index cols, const Storing& layout) {
    const Interleaved<T> turned(count, cols, rows);
    const Interleaved<T> plain(count, rows, cols);
    if (layout.row_major) return layout.conjugated ? turned.adjoint() : turned.transposed();
    return layout.conjugated ? plain.adjoint().transposed() : plain;
  };
  const auto [m, n, k] = spec.shape;
  const std::array all{made(m, k, spec.a), made(k, n, spec.b), made(m, n, spec.c)};
  std::deque<Operands<T>> each;
  for (Index problem = 0; problem < count; ++problem, ++spec.seed) {
    const Operands<T>& one = each.emplace_back(spec);
    if (one.beta == T{0}) one.c.fill(not_a_number<T>);
    for (const auto& [to, from] :
         {std::pair(all[0], one.a.view()), {all[1], one.b.view()}, {all[2], one.c.view()}})
      for_each_entry(from, [&, &to = to, &from = from](Index i, Index j) { to(problem, i, j) = from(i, j); });
    blis_multiply(one.product());
  }
  gemm(narrowed<T>(spec.alpha), all[0], all[1], narrowed<T>(spec.beta), all[2]);
  bool same = true;
  for (Index problem = 0; problem < count; ++problem) {
    const View<T>& c = each[problem].c.view();
    for_each_entry(c, [&](Index i, Index j) { same = same && all[2](problem, i, j) == c(i, j); });
  }
  return same;
}

TEST(Batches, InterleavedAgreesWithBlis) {
  for_all([] { return with_any_type([]<class T>(T) { return interleaved_agrees_with_blis<T>(); }); });
}

TEST(Batches, InterleavedHasTheDocumentedLayoutInC) {
  std::vector<double> a(2 * 2 * 8), c(2 * 8);
  a[(1 * 2 + 0) * 8 + 3] = 3;
  a[(1 * 2 + 1) * 8 + 3] = 4;
  weft_dgemm_interleaved(WEFT_TRANS, WEFT_NO_TRANS, 1, 1, 2, 2, a.data(), a.data(), 0, c.data(), 12);
  EXPECT_EQ(c[11], 50);
  EXPECT_EQ(std::ranges::count(c, 0), 15);
}

}  // namespace
}  // namespace weft::test
