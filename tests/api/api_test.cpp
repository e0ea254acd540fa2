#include <gtest/gtest.h>

#include <weft/weft.hpp>

#include "tests/support/draw.hpp"
#include "tests/support/oracle.hpp"

namespace weft::test {
namespace {

template <class T>
MatrixRef<T> ref(const View<T>& view) {
  return {view.origin.get(), view.rows, view.cols, view.row_stride, view.col_stride, view.conjugated};
}

TEST(Api, AgreesWithBlis) {
  for_all([] {
    GemmOptions options;
    if (draw_flag())
      options = {.threads = static_cast<int>(draw(0, 3)), .kc = draw(0, 9), .grid_rows = draw_flag() ? 2 : 0};
    return with_any_type([&]<class T>(T) {
      return agrees_with_blis<T>(draw_case(), [&](const Product<T>& p) {
        gemm(p.alpha, ref(p.a), ref(p.b), p.beta, ref(p.c), options);
      });
    });
  });
}

TEST(Api, PackedOperandsAgreeWithBlis) {
  for_all([] {
    Case spec = draw_case(131);
    if (draw(0, 3) == 3) spec.shape.*draw_from(std::array{&Shape::m, &Shape::n, &Shape::k}) = draw(500, 1500);
    const Storage storage = draw_flag() ? Storage::row_major : Storage::column_major;
    const Index which = draw(0, 2);
    return with_any_type([&]<class T>(T) {
      return agrees_with_blis<T>(spec, [&](const Product<T>& p) {
        const Packed<T> a = pack_a(ref(p.a), storage);
        const Packed<T> b = pack_b(ref(p.b), storage);
        gemm(p.alpha, which == 0 ? Operand<T>(ref(p.a)) : a, which == 1 ? Operand<T>(ref(p.b)) : b, p.beta,
             ref(p.c));
      });
    });
  });
}

TEST(Api, TakesNegativeAndZeroStrides) {
  const std::array<double, 4> a{1, 2, 3, 4};
  const double one = 1;
  std::array<double, 4> c{};
  gemm(1, MatrixRef<const double>{&a[3], 2, 2, -2, -1}, MatrixRef<const double>{&one, 2, 2, 0, 0}, 0,
       MatrixRef<double>{&c[1], 2, 2, 2, -1});
  EXPECT_EQ(c, (std::array<double, 4>{7, 7, 3, 3}));
}

TEST(Api, RefusesBadArgumentsAndLeavesCAlone) {
  const std::array<float, 6> a{1, 2, 3, 4, 5, 6};
  std::array<float, 4> c{9, 9, 9, 9};
  const auto wide = row_major(a.data(), 2, 3);
  const auto result = row_major(c.data(), 2, 2);
  EXPECT_THROW(gemm(1, wide, wide, 0, result), std::invalid_argument);
  EXPECT_THROW(gemm(1, wide, wide.transposed(), 0, result, {.kc = -1}), std::invalid_argument);
  EXPECT_THROW(gemm(1, row_major<const float>(nullptr, 2, 3), wide.transposed(), 0, result),
               std::invalid_argument);
  EXPECT_THROW(gemm(1, pack_b(wide, Storage::row_major), wide.transposed(), 0, result),
               std::invalid_argument);
  EXPECT_EQ(c, (std::array<float, 4>{9, 9, 9, 9}));
}

}  // namespace
}  // namespace weft::test
