// The C++ interface against BLIS, and p?gemm_ against ScaLAPACK's.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <weft/mpi.hpp>

#include "tests/mpi/world.hpp"
#include "tests/support/oracle.hpp"

extern "C" {
int Csys2blacs_handle(MPI_Comm communicator);
void Cblacs_gridinit(int* context, const char* order, int rows, int cols);
void Cblacs_gridinfo(int context, int* rows, int* cols, int* row, int* col);
void Cblacs_gridexit(int context);
int PB_Cnumroc(int extent, int from, int first_block, int block, int place, int source, int parts);
}

namespace weft::test {
namespace {

mpi::Dealing draw_dealing(Index size, Index parts) {
  return {size, draw_from(std::array{1, 1, 2, 7, 64}),
          static_cast<int>(draw(0, 7) == 7 ? -1 : draw(0, parts - 1)), draw_flag() ? 0 : draw(1, 12)};
}

/// `whole`, or its transpose, somewhere within a larger distributed matrix.
template <class T>
class Embedded {
 public:
  Embedded(const mpi::Grid& grid, const View<const T>& whole)
      : flipped_(draw(0, 2) == 2),
        stored_(flipped_ ? whole.transposed() : whole),
        row_(draw(0, 9)),
        col_(draw(0, 9)),
        matrix_(grid, draw_dealing(row_ + stored_.rows + 2, grid.rows()),
                draw_dealing(col_ + stored_.cols + 2, grid.cols())) {
    matrix_.for_each([&](Index i, Index j, T& entry) { entry = expected(stored_, i, j); });
  }

  mpi::MatrixRef<T> view() {
    mpi::MatrixRef<T> block = matrix_.view().block(row_, col_, stored_.rows, stored_.cols);
    block.conjugated = stored_.conjugated;
    return flipped_ ? block.transposed() : block;
  }

  bool holds(const View<const T>& whole) {
    bool same = true;
    matrix_.for_each([&](Index i, Index j, T entry) {
      same = same && entry == expected(flipped_ ? whole.transposed() : whole, i, j);
    });
    return same;
  }

 private:
  T expected(const View<const T>& inner, Index i, Index j) const {
    return i >= row_ && j >= col_ && i < row_ + inner.rows && j < col_ + inner.cols
               ? inner(i - row_, j - col_)
               : T{-777};
  }

  bool flipped_;
  View<const T> stored_;
  Index row_, col_;
  mpi::Matrix<T> matrix_;
};

TEST(MpiApi, AgreesWithBlisAndTouchesOnlyItsBlock) {
  for_all([] {
    const mpi::Grid grid(MPI_COMM_WORLD, static_cast<int>(draw_grid_of_ranks().rows));
    return on_all_ranks(with_any_type([&]<class T>(T) {
      const Operands<T> operands(draw_case(draw(0, 9) == 9 ? 500 : 70));
      const Product<T> product = operands.product();
      if (product.beta == T{0}) operands.c.fill(T{NAN});
      Embedded<T> a(grid, product.a), b(grid, product.b), c(grid, product.c);
      mpi::gemm(grid, product.alpha, a.view(), b.view(), product.beta, c.view(),
                {.algorithm = mpi::Algorithm(draw(0, 4)), .kc = draw_flag() ? 0 : draw(1, 30)});
      blis_multiply(product);
      return c.holds(product.c);
    }));
  });
}

TEST(MpiApi, KcPinsTheBitsOfOneProcess) {
  const mpi::Grid grid(MPI_COMM_WORLD);
  const mpi::Grid alone(MPI_COMM_SELF);
  const Operands<float> operands({.shape = {130, 90, 300}, .values = Values::real});
  const auto product_on = [&](const mpi::Grid& ranks) {
    mpi::Matrix<float> a(ranks, 130, 300, 3), b(ranks, 300, 90, 5), c(ranks, 130, 90, 4);
    a.for_each([&](Index i, Index j, float& entry) { entry = operands.a.view()(i, j); });
    b.for_each([&](Index i, Index j, float& entry) { entry = operands.b.view()(i, j); });
    mpi::gemm(ranks, 1, a.view(), b.view(), 0, c.view(), {.kc = 40});
    return c;
  };
  product_on(alone).for_each([&](Index i, Index j, float entry) { operands.c.view()(i, j) = entry; });
  product_on(grid).for_each(
      [&](Index i, Index j, float entry) { EXPECT_EQ(operands.c.view()(i, j), entry); });
}

TEST(MpiApi, OneRanksBadArgumentThrowsOnAll) {
  const mpi::Grid grid(MPI_COMM_WORLD);
  const bool is_last = grid.row() + 1 == grid.rows() && grid.col() + 1 == grid.cols();
  mpi::Matrix<double> a(grid, 20, 20), c(grid, 20, 20);
  c.for_each([](Index /*i*/, Index /*j*/, double& entry) { entry = 5; });
  mpi::MatrixRef<double> narrow = a.view();
  if (is_last) narrow.leading = 1;
  EXPECT_THROW(mpi::gemm(grid, 1.0, narrow, a.view(), 0.0, c.view()), std::invalid_argument);
  EXPECT_THROW(mpi::gemm(grid, 1.0, a.view().block(1, 0, 20, 20), a.view(), 0.0, c.view()),
               std::invalid_argument);
  EXPECT_THROW(mpi::gemm(mpi::Grid(MPI_COMM_WORLD), 1.0, a.view(), a.view(), 0.0, c.view()),
               std::invalid_argument);
  EXPECT_THROW(mpi::Grid(MPI_COMM_WORLD, 5, 1), std::invalid_argument);
  if (const Index k = is_last ? 7 : 8; world_size() > 1) {
    EXPECT_THROW(mpi::gemm(grid, real(k), a.view(), a.view(), 0.0, c.view()), std::invalid_argument);
    EXPECT_THROW(
        mpi::gemm(grid, 1.0, a.view().block(0, 0, 20, k), a.view().block(0, 0, k, 20), 0.0, c.view()),
        std::invalid_argument);
  }
  c.for_each([](Index /*i*/, Index /*j*/, double entry) { EXPECT_EQ(entry, 5); });
}

using Pzgemm = void (*)(const char*, const char*, const int*, const int*, const int*, const c64*, const c64*,
                        const int*, const int*, const int*, const c64*, const int*, const int*, const int*,
                        const c64*, c64*, const int*, const int*, const int*);

Pzgemm pzgemm_of(const char* library) {
  return reinterpret_cast<Pzgemm>(dlsym(dlopen(library, RTLD_NOW), "pzgemm_"));
}

/// A sub-matrix at an odd offset, with a descriptor of 9 or 11 entries.
struct Described {
  Described(int context, int height, int width) : row(small(1, 9)), col(small(1, 9)) {
    std::array<int, 4> grid{};
    Cblacs_gridinfo(context, grid.data(), &grid[1], &grid[2], &grid[3]);
    const bool is_long = draw_flag();
    const std::array sizes{row + height, col + width};
    const std::array blocks{small(1, 9), small(1, 9)};
    const std::array firsts = is_long ? std::array{small(1, 12), small(1, 12)} : blocks;
    const std::array sources{small(0, grid[0] - 1), small(0, grid[1] - 1)};
    const auto own = [&](int axis) {
      return PB_Cnumroc(sizes[axis], 0, firsts[axis], blocks[axis], grid[2 + axis], sources[axis],
                        grid[axis]);
    };
    const int leading = own(0) + small(1, 3);
    descriptor = {is_long ? 2 : 1, context,    sizes[0],   sizes[1], blocks[0],
                  blocks[1],       sources[0], sources[1], leading};
    if (is_long) descriptor.insert(descriptor.begin() + 4, firsts.begin(), firsts.end());
    std::mt19937 random(static_cast<unsigned>(draw(0, 999) + 1000 * (grid[2] * grid[1] + grid[3])));
    data.resize(static_cast<std::size_t>(leading) * own(1) + 1);
    for (c64& entry : data)
      entry = {static_cast<double>(random() % 9) - 4, static_cast<double>(random() % 5)};
  }

  static int small(int least, int most) { return static_cast<int>(draw(least, most)); }

  int row, col;
  std::vector<int> descriptor;
  std::vector<c64> data;
};

TEST(Pblas, EqualsScalapackOnSubMatrices) {
  const Pzgemm ours = pzgemm_of(WEFT_MPI_LIBRARY);
  const Pzgemm theirs = pzgemm_of(SCALAPACK_LIBRARY);
  ASSERT_NE(ours, theirs);
  for_all([&] {
    const GridShape grid = draw_grid_of_ranks();
    int context = Csys2blacs_handle(MPI_COMM_WORLD);
    Cblacs_gridinit(&context, draw_flag() ? "R" : "C", static_cast<int>(grid.rows),
                    static_cast<int>(grid.cols));
    const Case spec = draw_case();
    const std::array ops{draw_from(std::string("NnTCc")), draw_from(std::string("NNtC"))};
    const auto m = static_cast<int>(spec.shape.m), n = static_cast<int>(spec.shape.n),
               k = static_cast<int>(spec.shape.k);
    const Described a = std::toupper(ops[0]) == 'N' ? Described(context, m, k) : Described(context, k, m);
    const Described b = ops[1] == 'N' ? Described(context, k, n) : Described(context, n, k);
    const Described start(context, m, n);
    const auto result = [&](Pzgemm pzgemm) {
      Described c = start;
      pzgemm(ops.data(), &ops[1], &m, &n, &k, &spec.alpha, a.data.data(), &a.row, &a.col, a.descriptor.data(),
             b.data.data(), &b.row, &b.col, b.descriptor.data(), &spec.beta, c.data.data(), &c.row, &c.col,
             c.descriptor.data());
      return c.data;
    };
    const std::vector<c64> expected = result(theirs);
    const bool same = result(ours) == expected;
    Cblacs_gridexit(context);
    return on_all_ranks(same);
  });
}

}  // namespace
}  // namespace weft::test
