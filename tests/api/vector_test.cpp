// gemv, symv and hemv, through the C++ interface. Netlib's testers cover the BLAS names.
#include <gtest/gtest.h>

#include <cfenv>
#include <weft/weft.hpp>

#include "gemm/band.hpp"
#include "tests/api/blas.hpp"
#include "tests/support/oracle.hpp"

namespace weft::test {
namespace {

enum class Kind { general, symmetric, hermitian };

struct VectorCase {
  Case spec;
  Kind kind = Kind::general;
  Triangle triangle = Triangle::lower;
};

VectorCase draw_vector_case(Index m, Index k) {
  VectorCase drawn{draw_case(1), static_cast<Kind>(draw(0, 2)),
                   draw_flag() ? Triangle::lower : Triangle::upper};
  drawn.spec.shape = {m, 1, drawn.kind == Kind::general ? k : m};
  drawn.spec.b.conjugated = false;
  return drawn;
}

/// Small, long and thin either way, or large enough for threads and parts.
VectorCase draw_any_size() {
  const Index choice = draw(0, 19);
  if (choice > 2) return draw_vector_case(draw(0, 70), draw(0, 70));
  if (choice == 0) return draw_vector_case(draw(250, 700), draw(250, 700));
  VectorCase drawn = draw_vector_case(1, 1);
  drawn.kind = Kind::general;
  drawn.spec.shape =
      choice == 1 ? Shape{draw(1, 9), 1, draw(9000, 40000)} : Shape{draw(9000, 40000), 1, draw(1, 9)};
  return drawn;
}

template <class T>
void run(const VectorCase& drawn, const Operands<T>& operands, int threads) {
  const View<T>& a = operands.a.view();
  const MatrixRef<T> matrix{a.origin.get(), a.rows, a.cols, a.row_stride, a.col_stride, a.conjugated};
  const auto vector_of = [](const View<T>& view) {
    return VectorRef<T>(view.origin.get(), view.rows, view.row_stride);
  };
  const VectorRef<T> x = vector_of(operands.b.view());
  const VectorRef<T> y = vector_of(operands.c.view());
  if (drawn.kind == Kind::general) return gemv(operands.alpha, matrix, x, operands.beta, y, threads);
  if (drawn.kind == Kind::symmetric)
    return symv(drawn.triangle, operands.alpha, matrix, x, operands.beta, y, threads);
  hemv(drawn.triangle, operands.alpha, matrix, x, operands.beta, y, threads);
}

/// Ours gets NaN wherever it must not look, and the oracle's the whole matrix.
template <class T>
void fold(const VectorCase& drawn, const View<T>& ours, const View<T>& theirs) {
  constexpr Real<T> nan = std::numeric_limits<Real<T>>::quiet_NaN();
  const bool hermitian = drawn.kind == Kind::hermitian;
  for_each_entry(Band<T>::of(ours, drawn.triangle), [&](Index i, Index j) {
    theirs(j, i) = i == j && hermitian ? T(std::real(ours(i, j))) : conjugated_if(hermitian, ours(i, j));
    if (i != j) ours(j, i) = nan;
    if constexpr (is_complex<T>) {
      if (i == j && hermitian) ours(i, i).imag(nan);
    }
  });
}

TEST(Vectors, AgreeWithBlis) {
  for (int repeat = 0; repeat < 3; ++repeat) {
    for_all([] {
      const VectorCase drawn = draw_any_size();
      return with_any_type([&]<class T>(T) {
        const Operands<T> ours(drawn.spec);
        const Operands<T> theirs(drawn.spec);
        if (drawn.kind != Kind::general) fold(drawn, ours.a.view(), theirs.a.view());
        if (ours.beta == T{0}) ours.c.fill(std::numeric_limits<Real<T>>::quiet_NaN());
        std::feclearexcept(FE_ALL_EXCEPT);
        run(drawn, ours, static_cast<int>(draw(1, 3)));
        const bool flagged = std::fetestexcept(FE_INVALID | FE_OVERFLOW) != 0;
        blis_multiply(theirs.product());
        return !flagged && ours.c.storage() == theirs.c.storage();
      });
    });
  }
}

TEST(Vectors, GiveTheSameBitsOnAnyThreads) {
  for_all([] {
    VectorCase drawn = draw(0, 4) == 0 ? draw_vector_case(draw(400, 800), draw(100, 800)) : draw_any_size();
    drawn.spec.values = Values::real;
    return with_any_type([&]<class T>(T) {
      const Operands<T> alone(drawn.spec);
      const Operands<T> together(drawn.spec);
      run(drawn, alone, 1);
      run(drawn, together, draw_from(std::array{2, 3, 7}));
      return alone.c.same_bits(together.c);
    });
  });
}

/// Past the caches, the kernel takes wider groups of columns and prefetches.
TEST(Vectors, AgreeOutOfCache) {
  for (const Kind kind : {Kind::general, Kind::hermitian}) {
    for (const bool row_major : {false, true}) {
      const VectorCase drawn{{.shape = {1037, 1, 1037}, .a = {row_major, 1}}, kind};
      const Operands<c64> ours(drawn.spec);
      const Operands<c64> theirs(drawn.spec);
      if (kind != Kind::general) fold(drawn, ours.a.view(), theirs.a.view());
      run(drawn, ours, 2);
      blis_multiply(theirs.product());
      EXPECT_EQ(ours.c.storage(), theirs.c.storage());
    }
  }
}

TEST(Vectors, InfinityStaysInfinite) {
  for (const std::int64_t n : {3, 13, 37}) {
    for (std::int64_t at = 0; at < n; ++at) {
      const std::vector<float> ones(n * n, 1);
      const MatrixRef<const float> a = column_major(ones.data(), n, n);
      std::vector<float> x(n, 1);
      std::vector<float> y(4 * n);
      x[at] = HUGE_VALF;
      std::feclearexcept(FE_ALL_EXCEPT);
      gemv(1, a, x, 0, {y.data(), n});
      gemv(1, a.transposed(), x, 0, {&y[n], n});
      symv(Triangle::lower, 1, a, x, 0, {&y[2 * n], n});
      symv(Triangle::upper, 1, a, x, 0, {&y[3 * n], n});
      EXPECT_EQ(std::fetestexcept(FE_INVALID), 0);
      EXPECT_EQ(y, std::vector(4 * n, HUGE_VALF));
    }
  }
}

TEST(Vectors, AreWhatAThinGemmUses) {
  for (const Index size : {7, 90, 900}) {
    const VectorCase drawn{{.shape = {size, 1, size + 3}, .beta = 0.5, .values = Values::real}};
    const Operands<double> by_gemv(drawn.spec);
    const Operands<double> by_gemm(drawn.spec);
    run(drawn, by_gemv, 0);
    fortran_gemm(by_gemm.product());
    EXPECT_TRUE(by_gemv.c.same_bits(by_gemm.c));
  }
}

TEST(Vectors, RefuseWrongArguments) {
  std::vector<double> a(6, 1), two(2, 5), three(3, 5);
  const MatrixRef<double> wide = row_major(a.data(), 2, 3);
  EXPECT_THROW(gemv(1, wide, two, 0, three), std::invalid_argument);
  EXPECT_THROW(symv(Triangle::lower, 1, wide, three, 0, two), std::invalid_argument);
  EXPECT_THROW(gemv(1, wide, three, 0, {two.data(), 2, 0}), std::invalid_argument);
  EXPECT_THROW(gemv(1, wide, {nullptr, 3}, 0, two), std::invalid_argument);
  EXPECT_THROW(gemv(1, wide, three, 0, two, -1), std::invalid_argument);
  EXPECT_THROW(gemv(1, row_major(a.data(), 2, 2), two, 0, two), std::invalid_argument);
  EXPECT_EQ(two, std::vector(2, 5.0));
  gemv(0, row_major<double>(nullptr, 2, 3), {nullptr, 3}, 2, two);
  EXPECT_EQ(two, std::vector(2, 10.0));
}

}  // namespace
}  // namespace weft::test
