// The BLAS names: their conventions, and the values that have tripped other libraries.
#include "tests/api/blas.hpp"
#include "tests/support/child.hpp"

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>

#include "tests/support/oracle.hpp"

namespace {

std::string complaint;

}  // namespace

extern "C" [[gnu::visibility("default")]] void xerbla_(const char* routine, const int* position,
                                                       std::size_t length) {
  complaint = std::string(routine, length) + std::to_string(*position);
}

extern "C" [[gnu::visibility("default")]] void cblas_xerbla(int position, const char* routine,
                                                            const char* /*format*/, ...) {
  complaint = routine + std::to_string(position);
}

namespace weft::test {
namespace {

template <class T, class Int>
using CGemm = void (*)(int, int, int, Int, Int, Int, std::conditional_t<is_complex<T>, const T*, T>, const T*,
                       Int, const T*, Int, std::conditional_t<is_complex<T>, const T*, T>, T*, Int);

template <class T, class Int>
void c_gemm(const Product<T>& p, bool by_rows, const char* suffix) {
  const auto scalar = [](const T& value) {
    if constexpr (is_complex<T>) {
      return &value;
    } else {
      return value;
    }
  };
  const BlasOperand a(p.a, by_rows);
  const BlasOperand b(p.b, by_rows);
  reinterpret_cast<CGemm<T, Int>>(weft_symbol("cblas_" + gemm_name<T>() + suffix))(
      by_rows ? 101 : 102, 111 + a.op, 111 + b.op, p.c.rows, p.c.cols, p.a.cols, scalar(p.alpha),
      p.a.origin.get(), a.leading, p.b.origin.get(), b.leading, scalar(p.beta), p.c.origin.get(),
      by_rows ? p.c.row_stride : p.c.col_stride);
}

template <class T, class Predicate>
bool all_entries(const View<T>& view, Predicate predicate) {
  bool all = true;
  for_each_entry(view, [&](Index i, Index j) { all = all && predicate(i, j, view(i, j)); });
  return all;
}

TEST(Blas, EveryNameAgreesWithBlis) {
  for (const Dtype& dtype : dtypes) {
    for_all([&] {
      const Index name = draw(0, 4);
      const bool by_rows = name > 1 && draw_flag();
      return visit(dtype, [&]<class T>(T) {
        return agrees_with_blis<T>(for_blas(draw_case(), by_rows), [&](const Product<T>& product) {
          if (name == 0) fortran_gemm(product, draw_flag() ? "NTC" : "ntc");
          if (name == 1) fortran_gemm<T, Index>(product);
          if (name == 2) c_gemm<T, int>(product, by_rows, "");
          if (name > 2) c_gemm<T, Index>(product, by_rows, name == 3 ? "_64" : "64_");
        });
      });
    });
  }
}

TEST(Blas, NeverReadsCWhenBetaIsZeroNorKeepsAnEarlierNan) {
  for (const Case& spec : cases_for_every_path()) {
    const Operands<double> poisoned(spec);
    poisoned.a.fill(NAN);
    poisoned.b.fill(NAN);
    fortran_gemm(poisoned.product());
    EXPECT_TRUE(agrees_with_blis<double>(spec, [](const Product<double>& product) {
      for_each_entry(product.c, [&](Index i, Index j) { product.c(i, j) = NAN; });
      fortran_gemm(product);
    }));
  }
}

TEST(Blas, OnlyScalesCWhenAlphaOrKIsZero) {
  for (const Shape& shape : {Shape{4, 5, 6}, {200, 300, 100}, {4, 5, 0}}) {
    const Case spec{.shape = shape, .alpha = shape.k == 0 ? 1 : 0, .beta = 2};
    const Operands<float> operands(spec);
    const Operands<float> before(spec);
    Product<float> product = operands.product();
    product.a.origin.base = product.b.origin.base = nullptr;
    fortran_gemm(product);
    EXPECT_TRUE(
        all_entries(product.c, [&](Index i, Index j, float c) { return c == 2 * before.c.view()(i, j); }));
  }
}

TEST(Blas, TouchesNothingWhenCIsEmpty) {
  EXPECT_EQ(in_child([] {
              fortran_gemm<double>({1, {{}, 0, 4, 1, 1}, {{}, 4, 3, 1, 4}, 2, {{}, 0, 3, 1, 1}});
              fortran_gemm<double>({1, {{}, 3, 4, 1, 3}, {{}, 4, 0, 1, 4}, 2, {{}, 3, 0, 1, 3}});
              return complaint.size();
            }),
            0);
}

TEST(Blas, InfTimesZeroIsNanJustWhereItFeeds) {
  for (const Case& spec : cases_for_every_path()) {
    const Operands<float> operands(spec);
    const auto [m, n, k] = spec.shape;
    operands.b.fill(1);
    operands.a.view()(m - 1, k - 1) = INFINITY;
    operands.b.view()(k - 1, 1) = 0;
    fortran_gemm(operands.product());
    EXPECT_TRUE(all_entries(operands.c.view(), [last = m - 1](Index i, Index j, float c) {
      return i != last ? std::isfinite(c) : j == 1 ? std::isnan(c) : c == INFINITY;
    }));
  }
}

TEST(Blas, RaisesNoSpuriousFlagAtRaggedEdges) {
  for (Case spec : cases_for_every_path()) {
    spec.beta = 0.5;
    const Operands<float> operands(spec);
    for (const bool infinite_a : {false, true}) {
      operands.a.fill(infinite_a ? INFINITY : 1);
      operands.b.fill(infinite_a ? 1 : INFINITY);
      std::feclearexcept(FE_ALL_EXCEPT);
      fortran_gemm(operands.product());
      EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0);
    }
  }
}

TEST(Blas, TakesPointersOffAlignment) {
  const Guarded<char> bytes(3 * 100 * 100 * 16 + 8);
  c64* const data = reinterpret_cast<c64*>(bytes.items().data());  // 8 bytes off a 16-byte boundary
  for (const Index n : {5, 100}) {
    std::fill_n(data, 2 * n * n, c64(1, 1));
    const View<c64> c = View<c64>::column_major({data + 2 * n * n}, n, n);
    fortran_gemm<c64>({1, View<const c64>::column_major({data}, n, n).transposed(),
                       View<const c64>::column_major({data + n * n}, n, n), 0, c});
    EXPECT_TRUE(all_entries(c, [&](Index, Index, c64 value) { return value == c64(0, 2.0 * n); }));
  }
}

TEST(Blas, ReachesPastTwoToTheThirtyOne) {
  constexpr Index leading = (Index{1} << 30) + 1;
  const Guarded<float> sparse(4 * leading);  // only the pages that are used take memory
  for (const Index m : {4, 300}) {
    const auto matrix = [&](Index offset, Index rows) {
      return View<float>{{sparse.items().data() + offset}, rows, 4, 1, leading};
    };
    for (const auto& view : {matrix(0, m), matrix(1000, 4)})
      for_each_entry(view, [&](Index i, Index j) { view(i, j) = j + 1; });
    fortran_gemm<float>({1, matrix(0, m), matrix(1000, 4), 0, matrix(2000, m)});
    EXPECT_TRUE(all_entries(matrix(2000, m), [](Index, Index j, float c) { return c == 10.0F * (j + 1); }));
  }
}

TEST(Blas, TakesLeadingDimensionsThatArePowersOfTwo) {
  for (const bool by_rows : {false, true}) {
    const Case spec{.shape = {100, 100, 100}, .a = {by_rows, 412}, .b = {by_rows, 412}, .c = {false, 412}};
    EXPECT_TRUE(agrees_with_blis<double>(spec, [](const auto& product) { fortran_gemm(product); }));
  }
}

TEST(Blas, TellsTheProgramsOwnHandlerAndLeavesCAlone) {
  std::array<double, 16> data{};
  data.fill(3);
  const auto fortran = [&](const char* ops, std::array<int, 6> n) {
    const double one = 1;
    reinterpret_cast<FortranGemm<double>>(weft_symbol("dgemm_"))(ops, ops + 1, n.data(), &n[1], &n[2], &one,
                                                                 data.data(), &n[3], data.data(), &n[4], &one,
                                                                 data.data(), &n[5]);
    return std::exchange(complaint, "");
  };
  EXPECT_EQ(fortran("XN", {2, 2, 2, 2, 2, 2}), "DGEMM 1");
  EXPECT_EQ(fortran("NN", {2, 2, -1, 2, 2, 2}), "DGEMM 5");
  EXPECT_EQ(fortran("TN", {2, 2, 3, 2, 3, 2}), "DGEMM 8");
  EXPECT_EQ(fortran("NN", {2, 2, 2, 2, 2, 1}), "DGEMM 13");
  const auto c = [&](int layout, Index m, Index lda) {
    reinterpret_cast<CGemm<double, Index>>(weft_symbol("cblas_dgemm_64"))(
        layout, 111, 111, m, 2, 3, 1, data.data(), lda, data.data(), 3, 1, data.data(), 2);
    return std::exchange(complaint, "");
  };
  EXPECT_EQ(c(100, 2, 3), "cblas_dgemm1");
  EXPECT_EQ(c(101, -1, 3), "cblas_dgemm4");
  EXPECT_EQ(c(101, 2, 2), "cblas_dgemm9");
  EXPECT_EQ(std::count(data.begin(), data.end(), 3), 16);
}

}  // namespace
}  // namespace weft::test
