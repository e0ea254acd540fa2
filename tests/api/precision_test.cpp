// GEMM in f16, bf16 and binary128.
#include <gtest/gtest.h>
#include <weft/weft.h>

#include <bit>

#include "tests/api/problems.hpp"

namespace weft::test {
namespace {

/// By the definition: the nearest multiple of the last place's unit, and of two the even one.
template <class H>
double nearest(double value) {
  constexpr bool is_f16 = std::is_same_v<H, f16>;
  if (value == 0 || !std::isfinite(value)) return value;
  const double unit = std::ldexp(1, std::max(std::ilogb(value), is_f16 ? -14 : -126) - (is_f16 ? 10 : 7));
  const double rounded = std::nearbyint(value / unit) * unit;
  return std::abs(rounded) >= (is_f16 ? 0x1p16 : 0x1p128) ? value * HUGE_VAL : rounded;
}

bool is_same(double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); }

/// Every value, times factors that land on ties, beside them and past both ends of the range.
template <class H>
void expect_rounding_to_nearest() {
  std::vector<H> all(1 << 16), rounded(all.size());
  for (std::size_t bits = 0; bits < all.size(); ++bits) all[bits].bits = static_cast<std::uint16_t>(bits);
  const H one(1);
  for (const float alpha : {1.0F, 1.5F, 1.0009765625F, 0.3125F, 1031.0F}) {
    gemm(alpha, column_major(all.data(), 1 << 16, 1), column_major(&one, 1, 1), 0,
         column_major(rounded.data(), 1 << 16, 1));
    for (std::size_t bits = 0; bits < all.size(); ++bits) {
      const float product = alpha * all[bits];
      ASSERT_PRED2(is_same, rounded[bits], nearest<H>(product));
      ASSERT_PRED2(is_same, H(product), nearest<H>(product));
    }
  }
}

TEST(Halves, RoundToNearest) {
  EXPECT_EQ(float(std::bit_cast<f16>(std::uint16_t{0xfbff})), -65504);
  EXPECT_EQ(float(std::bit_cast<f16>(std::uint16_t{1})), 0x1p-24);
  EXPECT_EQ(float(std::bit_cast<bf16>(std::uint16_t{0x4049})), 3.140625);
  expect_rounding_to_nearest<f16>();
  expect_rounding_to_nearest<bf16>();
}

/// The same entries and gaps, in another type.
template <class T>
struct Converted {
  explicit Converted(const TestMatrix<float>& from) : memory(std::ssize(from.storage())) {
    std::ranges::transform(from.storage(), memory.items().begin(), [](float value) { return T(value); });
    matrix = {memory.items().data(), from.view().rows, from.view().cols, from.view().row_stride,
              from.view().col_stride};
  }

  Guarded<T> memory;
  MatrixRef<T> matrix;
};

/// Single precision holds these sums exactly, and half precision does not: so rounding twice would show.
template <class T>
bool is_rounded_once(const Case& spec, const GemmOptions& options) {
  const Operands<float> exact(spec);
  if (exact.beta == 0) exact.c.fill(not_a_number<float>);
  for (const auto* operand : {&exact.a, &exact.b})
    for_each_entry(operand->view(), [&](Index i, Index j) { operand->view()(i, j) += 3; });
  const Converted<T> a(exact.a), b(exact.b), c(exact.c);
  gemm(exact.alpha, a.matrix, b.matrix, exact.beta, c.matrix, options);
  blis_multiply(exact.product());
  return std::ranges::equal(c.memory.items(), exact.c.storage(), [](T ours, float theirs) {
    return static_cast<double>(ours) == (is_half<T> ? nearest<T>(theirs) : theirs);
  });
}

GemmOptions draw_options() {
  GemmOptions options{.threads = static_cast<int>(draw(1, 3))};
  if (draw(0, 2) == 0) options.kc = draw(1, 20);
  if (draw(0, 4) == 0) options.grid_rows = options.grid_cols = 2;
  return options;
}

TEST(Halves, AreRoundedOnce) {
  for_all([] { return is_rounded_once<f16>(draw_case(140), draw_options()); });
  for_all([] { return is_rounded_once<bf16>(draw_case(140), draw_options()); });
}

TEST(Halves, AreRoundedOnceOnEveryPath) {
  for (const Shape& shape :
       {Shape{901, 3, 301}, {3, 901, 301}, {5, 3, 5001}, {501, 601, 3}, {231, 331, 531}}) {
    for (const bool turned : {false, true}) {
      const Case spec{.shape = shape, .a = {turned, 1}, .b = {false, 2}, .c = {turned, 3}, .beta = -1};
      EXPECT_TRUE(is_rounded_once<f16>(spec, {.threads = 3}));
      EXPECT_TRUE(is_rounded_once<bf16>(spec, {.threads = 1}));
    }
  }
}

TEST(Halves, HaveNamesInC) {
  const std::array a{f16(1), f16(2)};
  std::array c{f16(10), f16(20)};
  weft_hgemm(WEFT_ROW_MAJOR, WEFT_NO_TRANS, WEFT_TRANS, 1, 1, 2, 2, a.data(), 2, a.data(), 2, 1, c.data(), 1);
  const void* const input = a.data();
  void* const output = &c[1];
  const int one = 1;
  const int plain = WEFT_NO_TRANS;
  const float half = 0.5;
  weft_hgemm_batch(1, &one, WEFT_COLUMN_MAJOR, &plain, &plain, &one, &one, &one, &half, &input, &one, &input,
                   &one, &half, &output, &one, nullptr);
  EXPECT_EQ(std::pair(float(c[0]), float(c[1])), std::pair(20.0F, 10.5F));
}

TEST(Quadruple, IsExactOnWholeNumbers) {
  for_all([] { return is_rounded_once<f128>(draw_case(), draw_options()); });
}

f128 size_of(f128 value) { return value < 0 ? -value : value; }

/// Splits each factor in two, so that every product is exact, and carries each sum's rounding error along.
f128 error_in_dot(const std::vector<f128>& a, const std::vector<f128>& b, f128 claimed) {
  const auto halves = [](f128 value) {
    const f128 shifted = value * (f128{0x1p57} + 1);
    const f128 high = shifted - (shifted - value);
    return std::array{high, value - high};
  };
  f128 sum = -claimed;
  f128 lost = 0;
  for (std::size_t p = 0; p < a.size(); ++p) {
    for (const f128 x : halves(a[p])) {
      for (const f128 y : halves(b[p])) {
        const f128 next = sum + x * y;
        lost += size_of(sum) > size_of(x * y) ? (sum - next) + x * y : (x * y - next) + sum;
        sum = next;
      }
    }
  }
  return size_of(sum + lost);
}

f128 dot(const std::vector<f128>& a, const std::vector<f128>& b) {
  const f128 one = 1;
  const f128 zero = 0;
  f128 result = 0;
  const auto k = static_cast<int>(a.size());
  weft_qgemm(WEFT_COLUMN_MAJOR, WEFT_TRANS, WEFT_NO_TRANS, 1, 1, k, &one, a.data(), k, b.data(), k, &zero,
             &result, 1);
  return result;
}

TEST(Quadruple, IsWithinTheClassicalBound) {
  for_all([] {
    std::mt19937_64 random(draw(0, 1000));
    const Index spread = draw_from(std::array<Index, 4>{1, 4, 130, 900});
    const auto number = [&] {
      const f128 digits =
          static_cast<f128>(static_cast<std::int64_t>(random())) + static_cast<f128>(random()) * 0x1p-64;
      return digits * std::ldexp(1, static_cast<int>(random() % spread));
    };
    bool within = true;
    for (const Index k : {Index{1}, Index{2}, Index{3}, draw(4, 200)}) {
      std::vector<f128> a(k), b(k);
      f128 size = 0;
      for (Index p = 0; p < k; ++p) size += size_of((a[p] = number()) * (b[p] = number()));
      within = within && error_in_dot(a, b, dot(a, b)) <= real(k) * size * 0x1p-113;
    }
    return within;
  });
}

TEST(Quadruple, TreatsOddNumbersAsAPlainLoopDoes) {
  const auto power = [](int sixteenth) {
    f128 value = 1;
    for (int times = 0; times < 16; ++times) value *= std::ldexp(1, sixteenth);
    return value;
  };
  const std::array<f128, 9> odd{
      0, 3, HUGE_VAL, -HUGE_VAL, not_a_number<double>, power(1023), power(-1027), power(-513), power(512)};
  for (const f128 x : odd) {
    for (const f128 y : odd) {
      for (const f128 z : odd) {
        const f128 plain = x * y + z * 1;
        const f128 ours = dot({x, z}, {y, 1});
        ASSERT_TRUE(ours == plain || (__builtin_isnan(ours) && __builtin_isnan(plain)));
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
