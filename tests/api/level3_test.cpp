// The rest of level 3, through the C++ interface. Netlib's testers cover the BLAS names, but for gemmt's.
#include <gtest/gtest.h>

#include <cfenv>

#include "tests/api/blas.hpp"
#include "tests/api/problems.hpp"

namespace weft::test {
namespace {

template <class T>
bool agrees_with_dense(const Level3Case& drawn) {
  const Level3Problem<T> ours(drawn);
  const Level3Problem<T> theirs(drawn);
  std::feclearexcept(FE_ALL_EXCEPT);
  detail::run_one(ours.group(), static_cast<int>(draw(1, 3)));
  const bool flagged = std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO) != 0;
  theirs.run_oracle();
  return !flagged && ours.c.storage() == theirs.c.storage();
}

TEST(Level3, AgreesWithDenseProducts) {
  for (const Index largest : {20, 70, 140}) {
    for_all([&] {
      return with_any_type([&]<class T>(T) { return agrees_with_dense<T>(draw_level3(largest)); });
    });
  }
}

Level3Case draw_sized(Routine routine, Index order, Index other) {
  Level3Case drawn = draw_level3(1);
  drawn.routine = routine;
  const bool right = drawn.side == Side::right;
  drawn.spec.shape = drawn.has_side() ? Shape{right ? other : order, right ? order : other, order}
                                      : Shape{order, order, other};
  drawn.spec.alpha = -1;
  drawn.spec.beta.imag(0);
  return drawn;
}

Level3Case draw_large(Routine routine) {
  const Index order = draw(260, 480);
  return draw_sized(routine, order, draw_from(std::array<Index, 4>{1, 3, 70, 450}));
}

/// Each takes long, so most draws are passed over.
template <class Property>
void for_large_cases(Property property) {
  for_all([&] {
    const Index routine = draw(1, 40);
    return routine > static_cast<Index>(Routine::trsm) || with_any_type([&]<class T>(T zero) {
             return property(zero, draw_large(static_cast<Routine>(routine)));
           });
  });
}

TEST(Level3, AgreesPastOneBlock) {
  for_large_cases([]<class T>(T, const Level3Case& drawn) { return agrees_with_dense<T>(drawn); });
}

template <class T>
bool has_the_same_bits_on_threads(Level3Case drawn) {
  drawn.spec.values = Values::real;
  const Level3Problem<T> alone(drawn);
  const Level3Problem<T> waking(drawn);  // a short product gets threads only just after another
  const Level3Problem<T> together(drawn);
  const int threads = draw_from(std::array{2, 3, 7});
  detail::run_one(alone.group(), 1);
  detail::run_one(waking.group(), threads);
  detail::run_one(together.group(), threads);
  return alone.c.same_bits(together.c);
}

TEST(Level3, GivesTheSameBitsOnAnyThreads) {
  for_large_cases([]<class T>(T, const Level3Case& drawn) { return has_the_same_bits_on_threads<T>(drawn); });
}

TEST(Level3, GivesTheSameBitsWhereThreadsJustPay) {
  for_all([] {
    return with_any_type([]<class T>(T) {
      const auto routine = static_cast<Routine>(draw(1, static_cast<Index>(Routine::trsm)));
      return has_the_same_bits_on_threads<T>(draw_sized(routine, draw(30, 130), draw(30, 150)));
    });
  });
}

TEST(Level3, InfinityReachesOnlyWhatItFeeds) {
  for (const Index n : {5, 41, 300}) {
    for (const auto routine : {trmm<double>, trsm<double>}) {
      const Dense<double> a(n, n, [](Index i, Index j) { return i == j ? 1 : 1e-3; });
      const Dense<double> c(n, 9, [&](Index i, Index j) { return i == n / 2 && j == 4 ? HUGE_VAL : 1; });
      routine(Side::left, Triangle::lower, Diagonal::stored, 1, ref_of(a.view), ref_of(c.view), 0);
      for_each_entry(c.view,
                     [&](Index i, Index j) { ASSERT_EQ(std::isfinite(c.view(i, j)), i < n / 2 || j != 4); });
    }
  }
}

TEST(Level3, SolvesWithADiagonalWhoseReciprocalOverflows) {
  c32 a{0x1p-140F, -0x1p-140F};
  c32 c = a * 3.0F;
  trsm(Side::left, Triangle::upper, Diagonal::stored, 1, column_major(&a, 1, 1), column_major(&c, 1, 1));
  EXPECT_EQ(c, c32(3));
}

TEST(Level3, ReadsNoInputIfAlphaIsZero) {
  const Dense<double> c(60, 60, [](Index, Index) { return 2; });
  const auto none = column_major<const double>(nullptr, 60, 60);
  symm(Side::left, Triangle::lower, 0, none, none, 3, ref_of(c.view));
  syr2k(Triangle::lower, 0, none, none, 0.5, ref_of(c.view));
  EXPECT_EQ(std::pair(c.view(59, 0), c.view(0, 59)), std::pair(3.0, 6.0));
  trsm(Side::right, Triangle::lower, Diagonal::unit, 0, none, ref_of(c.view));
  EXPECT_EQ(c.view(0, 59), 0);
}

TEST(Level3, RefusesWithTheCause) {
  std::array<c64, 12> data{};
  const auto matrix = [&](Index rows, Index cols) { return column_major(data.data(), rows, cols); };
  const auto refusal = [](const std::function<void()>& call) -> std::string {
    try {
      call();
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(
      refusal([&] { trsm(Side::right, Triangle::lower, Diagonal::unit, 1, matrix(3, 3), matrix(3, 4)); }),
      "weft::trsm: A is 3x3 and C is 3x4; they must be NxN and MxN");
  EXPECT_NE(refusal([&] { herk(Triangle::lower, c64(0, 1), matrix(3, 2), 0, matrix(3, 3)); }).find("real"),
            std::string::npos);
}

TEST(Level3, GemmtHasItsBlasNames) {
  const std::array<double, 2> a{1, 2};
  const std::array<double, 2> b{3, 4};
  using Gemmt = void (*)(int, int, int, int, int, int, double, const double*, int, const double*, int, double,
                         double*, int);
  for (const char* name : {"cblas_dgemmt", "cblas_dgemmtr"}) {
    std::array<double, 4> c{1, 1, 1, 1};
    reinterpret_cast<Gemmt>(weft_symbol(name))(101, 121, 111, 112, 2, 1, 2, a.data(), 1, b.data(), 1, 1,
                                               c.data(), 2);
    EXPECT_EQ(c, (std::array<double, 4>{7, 9, 1, 17}));
  }
}

}  // namespace
}  // namespace weft::test
