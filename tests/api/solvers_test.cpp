// Batched Cholesky and LU, and their solves, judged by their residuals.
#include <gtest/gtest.h>

#include <deque>

#include "tests/api/problems.hpp"

namespace weft::test {
namespace {

/// Of equal sizes and strides, each in memory of its own.
template <class T>
class Matrices {
 public:
  Matrices(Index count, Index rows, Index cols, Storing layout, std::mt19937& random) {
    layout.conjugated = false;
    for (Index index = 0; index < count; ++index)
      starts_.push_back(all_.emplace_back(rows, cols, layout, Values::real, random).view().origin.get());
  }

  const View<T>& operator[](Index problem) const { return all_[problem].view(); }
  batch::Matrices<T> listed() const { return batch::listed(ref_of((*this)[0]), starts_.data()); }

  std::vector<Dense<T>> copies() const {
    std::vector<Dense<T>> copied;
    copied.reserve(all_.size());
    for (const TestMatrix<T>& one : all_) copied.emplace_back(one.view());
    return copied;
  }

 private:
  std::deque<TestMatrix<T>> all_;
  std::vector<T*> starts_;
};

template <class T>
double largest_in(const View<const T>& matrix) {
  double largest = 0;
  for_each_entry(matrix, [&](Index i, Index j) {
    largest = std::abs(matrix(i, j)) <= largest || std::isnan(largest) ? largest : std::abs(matrix(i, j));
  });
  return largest;
}

/// Whether x·y is `product`, but for rounding.
template <class T>
bool multiplies_to(const View<const T>& x, const View<const T>& y, const View<T>& product) {
  const Dense<T> residual(product);
  blis_multiply<T>({-1, x, y, 1, residual.view});
  return largest_in<T>(residual.view) <=
         8 * real(x.cols + 2) * std::numeric_limits<Real<T>>::epsilon() * largest_in(x) * largest_in(y);
}

struct Drawn {
  Case spec = draw_case(draw(0, 4) == 0 ? 90 : 35);
  Index n = std::max<Index>(spec.shape.n, 1);
  Index count = draw(1, n > 35 ? 3 : 20);
  Index spoilt = draw(0, count - 1);  ///< the problem that fails, at this step, if that is below n
  Index step = draw(0, 2 * n);
  Index sides = draw(1, 10);
  int threads = static_cast<int>(draw(1, 3));
  std::mt19937 random{spec.seed};

  std::vector<int> codes(Index steps) const {
    std::vector<int> all(count);
    if (step < steps) all[spoilt] = static_cast<int>(step + 1);
    return all;
  }
};

template <class T>
bool cholesky_holds(Drawn drawn) {
  const Index n = drawn.n;
  const auto triangle = static_cast<Triangle>(draw(0, 1));
  const auto is_used = [&](Index i, Index j) { return triangle == Triangle::lower ? i >= j : i <= j; };
  const Matrices<T> a(drawn.count, n, n, drawn.spec.a, drawn.random);
  const Matrices<T> x(drawn.count, n, drawn.sides, drawn.spec.b, drawn.random);
  for (Index p = 0; p < drawn.count; ++p) {
    for_each_entry(a[p], [&](Index i, Index j) {
      if (i >= j)
        a[p](j, i) =
            i == j ? T(p == drawn.spoilt && i == drawn.step ? -1 : 2 * n) : conjugated_if(true, a[p](i, j));
    });
  }
  const auto whole = a.copies();
  const auto sides = x.copies();
  for (Index p = 0; p < drawn.count; ++p)
    for_each_entry(a[p],
                   [&](Index i, Index j) { a[p](i, j) = is_used(i, j) ? a[p](i, j) : not_a_number<T>; });
  const std::vector<int> codes =
      batch::run(batch::potrf(drawn.count, triangle, a.listed()), Report::each_problem, drawn.threads);
  batch::run(batch::potrs(drawn.count, triangle, a.listed(), x.listed()), Report::none, drawn.threads);
  bool holds = codes == drawn.codes(n);
  for (Index p = 0; p < drawn.count; ++p) {
    const Index good = codes[p] == 0 ? n : codes[p] - 1;
    const Dense<T> factor(good, good, [&](Index i, Index j) { return is_used(i, j) ? a[p](i, j) : 0; });
    const View<T> lower = triangle == Triangle::lower ? factor.view : factor.view.adjoint();
    for_each_entry(a[p], [&](Index i, Index j) {
      holds = holds && (is_used(i, j) || std::isnan(std::real(a[p](i, j))));
    });
    holds = holds && multiplies_to<T>(lower, lower.adjoint(), whole[p].view.block({0, good}, {0, good})) &&
            (good < n || multiplies_to<T>(whole[p].view, x[p], sides[p].view));
  }
  return holds;
}

TEST(Solvers, CholeskyFactorisesAndSolves) {
  for_all([] { return with_any_type([]<class T>(T) { return cholesky_holds<T>({}); }); });
}

template <class T>
bool is_lu_of(const View<T>& factors, const int* pivots, const View<T>& original) {
  const Index steps = std::min(factors.rows, factors.cols);
  const Dense<T> lower(factors.rows, steps,
                       [&](Index i, Index j) { return i > j ? factors(i, j) : T(i == j); });
  const Dense<T> upper(steps, factors.cols, [&](Index i, Index j) { return i <= j ? factors(i, j) : 0; });
  const Dense<T> exchanged(original);
  for (Index step = 0; step < steps; ++step) {
    for (Index j = 0; j < factors.cols; ++j)
      std::swap(exchanged.view(step, j), exchanged.view(pivots[step] - 1, j));
  }
  return largest_in<T>(lower.view) <= (is_complex<T> ? 1.415 : 1.001) &&
         multiplies_to<T>(lower.view, upper.view, exchanged.view);
}

template <class T>
bool lu_holds(Drawn drawn) {
  const Index n = drawn.n;
  const Index m = draw_flag() ? n : std::max<Index>(drawn.spec.shape.m, 1);
  const Index steps = std::min(m, n);
  const auto system = static_cast<System>(draw(0, 2));
  const Matrices<T> a(drawn.count, m, n, drawn.spec.a, drawn.random);
  const Matrices<T> x(drawn.count, n, drawn.sides, drawn.spec.b, drawn.random);
  for (Index i = 0; i < m && drawn.step < steps; ++i) a[drawn.spoilt](i, drawn.step) = 0;
  const auto whole = a.copies();
  const auto sides = x.copies();
  std::vector<int> pivots(drawn.count * steps);
  const std::vector<int> codes =
      batch::run(batch::getrf(drawn.count, a.listed(), pivots.data()), Report::each_problem, drawn.threads);
  if (m == n)
    batch::run(batch::getrs(drawn.count, system, a.listed(), pivots.data(), x.listed()), Report::none,
               drawn.threads);
  bool holds = codes == drawn.codes(steps);
  for (Index p = 0; p < drawn.count; ++p) {
    const View<T>& plain = whole[p].view;
    const View<T> used = system == System::plain     ? plain
                         : system == System::adjoint ? plain.adjoint()
                                                     : plain.transposed();
    holds = holds && is_lu_of(a[p], &pivots[p * steps], plain) &&
            (m != n || codes[p] != 0 || multiplies_to<T>(used, x[p], sides[p].view));
  }
  return holds;
}

TEST(Solvers, LuFactorisesAndSolves) {
  for_all([] { return with_any_type([]<class T>(T) { return lu_holds<T>({}); }); });
}

TEST(Solvers, APivotOutsideTheMatrixIsRefused) {
  const std::vector<double> a(9, 2);
  std::vector<double> x(9, 6);
  std::vector<int> pivots(9, 1);
  pivots[4] = 2;
  const auto group = batch::getrs(9, System::plain, batch::strided(column_major(a.data(), 1, 1), 1),
                                  pivots.data(), batch::strided(column_major(x.data(), 1, 1), 1));
  EXPECT_EQ(batch::run(group)[4], batch::bad_pivot);
  EXPECT_EQ(x, (std::vector<double>{3, 3, 3, 3, 6, 3, 3, 3, 3}));
}

}  // namespace
}  // namespace weft::test
