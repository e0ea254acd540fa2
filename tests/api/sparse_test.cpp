// The sparse product, through the C++ interface.
#include <gtest/gtest.h>

#include <weft/weft.hpp>

#include "tests/support/draw.hpp"

namespace weft::test {
namespace {

using Columns = std::function<std::vector<Index>(Index row)>;

template <class T, class Int>
struct TestCsr {
  /// Columns out of range are left out.
  TestCsr(Index height, Index width, const Columns& columns_of, Values kind = Values::whole)
      : rows(height), cols(width) {
    for (Index row = 0; row < rows; ++row) {
      for (const Index col : columns_of(row)) {
        if (col >= 0 && col < cols) columns.push_back(static_cast<Int>(col));
      }
      starts.push_back(static_cast<Int>(columns.size()));
    }
    std::mt19937 random(static_cast<unsigned>(rows));
    values = TestMatrix<T>(std::ssize(columns), 1, {}, kind, random).storage();
    for (T& value : values) value = -value;  // so that there are negative zeros
  }

  CsrRef<T, Int> ref() const { return csr(rows, cols, starts.data(), columns.data(), values.data()); }

  Index rows, cols;
  std::vector<Int> starts{0};
  std::vector<Int> columns;
  std::vector<T> values;
};

Columns band_of(const std::vector<Index>& offsets, Index gap_every = max_extent) {
  return [=](Index row) {
    std::vector<Index> columns;
    for (const Index offset : offsets) {
      if (offset != 1 || (row + 1) % gap_every != 0) columns.push_back(row + offset);
    }
    return columns;
  };
}

Columns blocks_of(Index side, Index cols) {
  return [=](Index row) {
    std::mt19937 random(static_cast<unsigned>(row / side));
    std::vector<Index> columns;
    for (Index first = 0;
         (first += side * static_cast<Index>(1 + random() % (cols / side / 5 + 1))) < cols;) {
      for (Index at = 0; at < side; ++at) columns.push_back(first + at);
    }
    return columns;
  };
}

/// Unsorted, with duplicates, empty rows and a few long ones.
Columns scattered(Index cols, unsigned seed) {
  return [=](Index row) {
    std::mt19937 random(seed + static_cast<unsigned>(row));
    std::vector<Index> columns(random() % 50 == 0 ? random() % 400 : random() % 12);
    for (Index& col : columns) col = static_cast<Index>(random() % (cols + 1));
    return columns;
  };
}

Columns draw_pattern(Index cols) {
  const Index kind = draw(0, 2);
  if (kind == 0) return band_of({-draw(2, 40), -1, 0, 1, draw(2, 40)}, draw(3, 50));
  return kind == 1 ? blocks_of(draw(2, 8), cols) : scattered(cols, static_cast<unsigned>(draw(0, 1000)));
}

SparseOptions draw_options() {
  const auto format = static_cast<SparseFormat>(draw(0, 3));
  return {format, format == SparseFormat::block_csr ? draw_from(std::array{0, 2, 3, 4, 5, 6, 8}) : 0,
          static_cast<int>(draw(1, 3))};
}

template <class T, class Int>
bool agrees_with_a_plain_loop() {
  const Index rows = draw_flag() ? draw(0, 40) : draw(0, 2200);
  const Index cols = draw_from(std::array{draw(0, 9), rows, draw(0, 3000), Index{70000}});
  const TestCsr<T, Int> a(rows, cols, draw_pattern(cols));
  Case spec = draw_case(1);
  spec.shape = {rows, 1, 0};
  const Operands<T> ours(spec);
  const Operands<T> theirs(spec);
  std::mt19937 random(spec.seed);
  const TestMatrix<T> x(cols, 1, {.spacing = draw(1, 2)}, Values::whole, random);
  for (Index row = 0; row < rows; ++row) {
    T sum{};
    for (Index at = a.starts[row]; at < a.starts[row + 1]; ++at)
      sum += a.values[at] * x.view()(a.columns[at], 0);
    theirs.c.view()(row, 0) = ours.alpha * sum + ours.beta * theirs.c.view()(row, 0);
  }
  if (ours.beta == T{0}) ours.c.fill(std::numeric_limits<Real<T>>::quiet_NaN());
  const View<T>& y = ours.c.view();
  spmv(ours.alpha, SparseMatrix<T>(a.ref(), draw_options()),
       {x.view().origin.get(), cols, x.view().row_stride}, ours.beta, {y.origin.get(), rows, y.row_stride});
  return ours.c.storage() == theirs.c.storage();
}

TEST(Sparse, AgreesWithAPlainLoop) {
  for_all(
      [] { return with_any_type([]<class T>(T) { return agrees_with_a_plain_loop<T, std::int32_t>(); }); });
  for_all(
      [] { return with_any_type([]<class T>(T) { return agrees_with_a_plain_loop<T, std::int64_t>(); }); });
}

TEST(Sparse, GivesTheSameBitsOnAnyThreads) {
  constexpr Index n = 30000;
  for (const Columns& pattern : {band_of({-200, -1, 0, 1, 200}, 200), blocks_of(3, n), scattered(n, 1)}) {
    const TestCsr<double, int> a(n, n, pattern, Values::real);
    const std::vector<double> x(a.values.begin(), a.values.begin() + n);
    std::vector<double> alone(n), together(n);
    spmv(1, SparseMatrix<double>(a.ref(), {.threads = 1}), x, 0, alone, 1);
    for (const int threads : {2, 3, 7}) {
      spmv(1, SparseMatrix<double>(a.ref(), {.threads = threads}), x, 0, together, threads);
      EXPECT_EQ(alone, together);
    }
  }
}

TEST(Sparse, InfinityReachesOnlyWhatItFeeds) {
  for_all([] {
    const Index n = draw(1, 300);
    TestCsr<float, int> a(n, n, draw_pattern(n));
    std::ranges::fill(a.values, 1.0F);
    std::vector<float> x(n, 1), y(n), expected(n);
    x[draw(0, n - 1)] = HUGE_VALF;
    for (Index row = 0; row < n; ++row) {
      for (Index at = a.starts[row]; at < a.starts[row + 1]; ++at) expected[row] += x[a.columns[at]];
    }
    spmv(1, SparseMatrix<float>(a.ref(), draw_options()), x, 0, y);
    return y == expected;
  });
}

TEST(Sparse, ChoosesByAttributes) {
  const auto analysis_of = [](const Columns& pattern) {
    return SparseMatrix<double>(TestCsr<double, int>(2400, 2400, pattern).ref()).analysis();
  };
  const SparseAnalysis stencil = analysis_of(band_of({-48, -1, 0, 1, 48}, 48));
  EXPECT_EQ(stencil.format, SparseFormat::sliced_ellpack);
  EXPECT_EQ(stencil.attributes.bandwidth, 48);
  EXPECT_EQ(stencil.attributes.longest_row, 5);
  EXPECT_NE(stencil.reason.find("diagonals"), std::string::npos);
  for (const int side : {3, 4, 6}) EXPECT_EQ(analysis_of(blocks_of(side, 2400)).block, side);
  EXPECT_EQ(analysis_of(scattered(2400, 1)).format, SparseFormat::sliced_ellpack);
  const auto long_rows = [](Index row) {
    std::vector<Index> columns(150);
    for (Index at = 0; at < 150; ++at) columns[at] = 16 * at + row * row % 13;
    return columns;
  };
  EXPECT_EQ(analysis_of(long_rows).format, SparseFormat::csr);
}

TEST(Sparse, RefusesWhatIsNoMatrix) {
  const auto refusal = [](const std::function<void(TestCsr<double, Index>&)>& damage,
                          SparseOptions options = {.threads = 2}) {
    TestCsr<double, Index> a(9000, 9000, band_of({-1, 0, 1}));
    damage(a);
    try {
      return SparseMatrix<double>(a.ref(), options).analysis().reason;
    } catch (const std::invalid_argument& error) {
      return std::string(error.what());
    }
  };
  for (const Index col : {Index{-1}, Index{9000}, Index{1} << 32})
    EXPECT_NE(refusal([&](auto& a) { a.columns[a.starts[8123] + 1] = col; }).find("row 8123 names column"),
              std::string::npos);
  EXPECT_NE(refusal([](auto& a) { a.starts[77] = 5; }).find("row 76 starts"), std::string::npos);
  EXPECT_NE(refusal([](auto& a) { a.cols = -1; }).find("each side"), std::string::npos);
  EXPECT_NE(refusal([](auto&) {}, {SparseFormat::block_csr, 7}).find("block is 7"), std::string::npos);
  std::vector<double> x(4), y(3);
  EXPECT_THROW(spmv(1, SparseMatrix<double>(TestCsr<double, int>(3, 3, band_of({0})).ref()), x, 0, y),
               std::invalid_argument);
}

}  // namespace
}  // namespace weft::test
