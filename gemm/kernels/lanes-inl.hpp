// Cholesky, LU and triangular solves, with a problem in each lane. Crout's order makes every update one of a
// matrix times a vector, whose sums stay in registers.
// Highway includes this file once for each instruction set.
#if defined(WEFT_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_LANES_INL
#undef WEFT_LANES_INL
#else
#define WEFT_LANES_INL
#endif

#include <hwy/highway.h>

#include "gemm/batch/lanes.hpp"
#include "gemm/kernels/factor-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

template <class T, class D>
class Lanes {
 public:
  static void cholesky(const View<T>& matrix, int* failed) {
    const View<T> a = matrix;
    Failures failures;
    for (Index j = 0; j < a.rows; ++j) {
      const Range below{j, a.rows - j};
      if constexpr (is_complex<T>) store(real_only(load(a, j, j)), a, j, j);
      subtract_product(a.block(below, {0, j}), a.block({j, 1}, {0, j}).adjoint(), a.block(below, {j, 1}));
      const V square = real_parts<T>(load(a, j, j));
      const auto is_positive = hn::Gt(square, hn::Zero(d));
      failures.note(hn::Not(is_positive), j);
      // A lane that has failed goes on with zeros, so that it cannot overflow.
      const V root = hn::Sqrt(hn::IfThenElse(is_positive, square, hn::Set(d, 1)));
      const V inverse = hn::IfThenElseZero(failures.none(), hn::Div(hn::Set(d, 1), root));
      store(real_only(hn::IfThenElse(is_positive, root, square)), a, j, j);
      for (Index i = j + 1; i < a.rows; ++i) store(hn::Mul(load(a, i, j), inverse), a, i, j);
    }
    failures.write(failed);
  }

  static void lu(const View<T>& matrix, int* const* pivots, int* failed) {
    const View<T> a = matrix;
    Failures failures;
    for (Index j = 0; j < std::min(a.rows, a.cols); ++j) {
      const Range done{0, j};
      const Range below{j, a.rows - j};
      const Range right{j + 1, a.cols - j - 1};
      subtract_product(a.block(below, done), a.block(done, {j, 1}), a.block(below, {j, 1}));
      const V pivot = exchange_rows(a, j, pivots);
      const auto is_zero = hn::Eq(size_of(pivot), hn::Zero(d));
      failures.note(is_zero, j);
      const Divisor<T, D> divisor(hn::IfThenElse(is_zero, real_only(hn::Set(d, 1)), pivot));
      for (Index i = j + 1; i < a.rows; ++i) store(divisor.divide(load(a, i, j)), a, i, j);
      subtract_product(a.block(done, right).transposed(), a.block({j, 1}, done).transposed(),
                       a.block({j, 1}, right).transposed());
    }
    failures.write(failed);
  }

  static void solve(const View<const T>& triangular, Triangle triangle, Diagonal diagonal,
                    const View<T>& sides) {
    const View<const T> t = triangular;
    const View<T> x = sides.transposed();
    for (Index step = 0; step < t.rows; ++step) {
      const Index i = triangle == Triangle::lower ? step : t.rows - 1 - step;
      const Range known{triangle == Triangle::lower ? 0 : i + 1, step};
      subtract_product(x.block({0, x.rows}, known), t.block({i, 1}, known).transposed(),
                       x.block({0, x.rows}, {i, 1}));
      if (diagonal == Diagonal::unit) continue;
      const Divisor<T, D> divisor(conjugate_if<T>(t.conjugated, d, load(t, i, i)));
      for (Index side = 0; side < x.rows; ++side) store(divisor.divide(load(x, side, i)), x, side, i);
    }
  }

 private:
  using R = Real<T>;
  using V = hn::Vec<D>;
  using Whole = hn::RebindToSigned<D>;
  static constexpr D d{};
  static constexpr Index problems = lanes_of<D> / parts_of<T>;

  static HWY_INLINE V load(const View<const T>& a, Index i, Index j) {
    return hn::LoadU(d, reinterpret_cast<const R*>(a.at(i, j).get()));
  }
  static HWY_INLINE void store(V entry, const View<T>& a, Index i, Index j) {
    hn::StoreU(entry, d, reinterpret_cast<R*>(a.at(i, j).get()));
  }
  static HWY_INLINE V real_only(V x) {
    if constexpr (is_complex<T>) return hn::OddEven(hn::Zero(d), x);
    return x;
  }
  static HWY_INLINE V size_of(V x) {
    if constexpr (is_complex<T>) return hn::Add(hn::Abs(x), hn::Reverse2(d, hn::Abs(x)));
    return hn::Abs(x);
  }

  static HWY_INLINE std::array<int, problems> by_problem(hn::Vec<Whole> numbers) {
    hn::TFromD<Whole> all[lanes_of<D>];
    hn::StoreU(numbers, Whole{}, all);
    std::array<int, problems> each;
    WEFT_UNROLLED for (Index lane = 0; lane < problems; ++lane) each[lane] =
        static_cast<int>(all[lane * parts_of<T>]);
    return each;
  }
  static HWY_INLINE hn::Vec<Whole> whole(Index number) {
    return hn::Set(Whole{}, static_cast<hn::TFromD<Whole>>(number));
  }

  class Failures {
   public:
    HWY_INLINE Failures() : first_(whole(0)) {}
    HWY_INLINE hn::Mask<D> none() const { return hn::RebindMask(d, hn::Eq(first_, whole(0))); }
    HWY_INLINE void note(hn::Mask<D> failed, Index step) {
      first_ = hn::IfThenElse(hn::RebindMask(Whole{}, hn::And(failed, none())), whole(step + 1), first_);
    }
    HWY_INLINE void write(int* failed) const { std::ranges::copy(by_problem(first_), failed); }

   private:
    hn::Vec<Whole> first_;
  };

  /// y ← y − a·x, for columns x and y. Only x may be conjugated.
  template <int Rows = 8>
  static HWY_INLINE void subtract_product(const View<const T>& a, const View<const T>& x, const View<T>& y,
                                          Index i = 0) {
    if (a.cols == 0) return;
    for (; i + Rows <= a.rows; i += Rows) {
      V sums[Rows];
      WEFT_UNROLLED for (int r = 0; r < Rows; ++r) sums[r] = load(y, i + r, 0);
      for (Index p = 0; p < a.cols; ++p) {
        const Factor<T, D> factor(conjugate_if<T>(x.conjugated, d, load(x, p, 0)));
        WEFT_UNROLLED for (int r = 0; r < Rows; ++r) sums[r] =
            factor.times_taken_from(load(a, i + r, p), sums[r]);
      }
      WEFT_UNROLLED for (int r = 0; r < Rows; ++r) store(sums[r], y, i + r, 0);
    }
    if constexpr (Rows > 1) subtract_product<Rows / 2>(a, x, y, i);
  }

  /// Brings each lane's first largest entry of column j up to the diagonal, and returns those entries.
  static HWY_INLINE V exchange_rows(const View<T>& a, Index j, int* const* pivots) {
    V pivot = load(a, j, j);
    V largest = size_of(pivot);
    auto rows = whole(j);
    for (Index i = j + 1; i < a.rows; ++i) {
      const V entry = load(a, i, j);
      const auto is_larger = hn::Gt(size_of(entry), largest);
      largest = hn::IfThenElse(is_larger, size_of(entry), largest);
      pivot = hn::IfThenElse(is_larger, entry, pivot);
      rows = hn::IfThenElse(hn::RebindMask(Whole{}, is_larger), whole(i), rows);
    }
    const std::array<int, problems> row = by_problem(rows);
    Index distance[problems];
    WEFT_UNROLLED for (Index lane = 0; lane < problems; ++lane) {
      pivots[lane][j] = row[lane] + 1;
      distance[lane] = (row[lane] - j) * a.row_stride + lane;
    }
    if (hn::AllTrue(Whole{}, hn::Eq(rows, whole(j)))) return pivot;
    for (Index col = 0; col < a.cols; ++col) {
      T* const upper = a.at(j, col).get();
      WEFT_UNROLLED for (Index lane = 0; lane < problems; ++lane)
          std::swap(upper[lane], upper[distance[lane]]);
    }
    return pivot;
  }
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
