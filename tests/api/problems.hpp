// Random problems for every level-3 routine, and their results by BLIS's GEMM on dense copies.
#pragma once

#include <weft/weft.hpp>

#include "gemm/band.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/oracle.hpp"

namespace weft::test {

template <class T>
MatrixRef<T> ref_of(const View<T>& view) {
  return {view.origin.get(), view.rows, view.cols, view.row_stride, view.col_stride, view.conjugated};
}

template <class T>
inline constexpr T not_a_number = std::numeric_limits<Real<T>>::quiet_NaN();

template <class T>
T entry_of(const View<T>& view, Index i, Index j) {
  return conjugated_if(view.conjugated, view(i, j));
}

/// Column-major, with entries `entry(i, j)`.
template <class T>
class Dense {
 public:
  template <class Entry>
  Dense(Index rows, Index cols, Entry entry)
      : entries_(rows * cols + 1), view(View<T>::column_major({entries_.data()}, rows, cols)) {
    for_each_entry(view, [&](Index i, Index j) { view(i, j) = entry(i, j); });
  }
  explicit Dense(const View<T>& from)
      : Dense(from.rows, from.cols, [&](Index i, Index j) { return entry_of(from, i, j); }) {}
  Dense(Dense&&) noexcept = default;

 private:
  std::vector<T> entries_;

 public:
  View<T> view;
};

struct Level3Case {
  Routine routine;
  Case spec;
  Side side;
  Triangle triangle;
  Diagonal diagonal;

  bool is(std::initializer_list<Routine> routines) const { return std::ranges::count(routines, routine) > 0; }
  bool has_side() const { return is({Routine::symm, Routine::hemm, Routine::trmm, Routine::trsm}); }
  bool is_triangular() const { return is({Routine::trmm, Routine::trsm}); }
  bool is_hermitian() const { return is({Routine::hemm, Routine::herk, Routine::her2k}); }
  bool changes_a_triangle() const { return routine != Routine::gemm && !has_side(); }
  bool is_used(Index i, Index j) const { return triangle == Triangle::lower ? i >= j : i <= j; }
};

inline Level3Case draw_level3(Index largest) {
  Level3Case drawn{static_cast<Routine>(draw(0, static_cast<Index>(Routine::trsm))), draw_case(largest),
                   static_cast<Side>(draw(0, 1)), static_cast<Triangle>(draw(0, 1)),
                   static_cast<Diagonal>(draw(0, 1))};
  Shape& shape = drawn.spec.shape;
  if (drawn.changes_a_triangle()) shape.m = shape.n;
  if (drawn.has_side()) shape.k = drawn.side == Side::left ? shape.m : shape.n;
  if (drawn.is({Routine::herk, Routine::her2k})) drawn.spec.beta.imag(0);
  if (drawn.is({Routine::herk})) drawn.spec.alpha.imag(0);
  return drawn;
}

/// Whatever must not be read holds NaN. With whole values, every step of a solve is exact too.
template <class T>
class Level3Problem {
 public:
  explicit Level3Problem(const Level3Case& drawn) : Level3Problem(drawn, std::mt19937(drawn.spec.seed)) {}

  batch::Group<T> group() const {
    const bool has_b = !drawn_.is({Routine::syrk, Routine::herk}) && !drawn_.is_triangular();
    return {drawn_.routine,
            1,
            alpha_,
            ref_of(a.view()),
            has_b ? ref_of(b.view()) : MatrixRef<T>{},
            beta_,
            ref_of(c.view()),
            drawn_.side,
            drawn_.triangle,
            drawn_.diagonal};
  }

  /// Leaves the right result in `c`.
  void run_oracle() const {
    const Dense<T> result(c.view());
    if (drawn_.is_triangular()) {
      drawn_.routine == Routine::trsm ? multiply(0, result.view, alpha_, solution_.view)
                                      : multiply(alpha_, result.view, 0, result.view);
    } else {
      for (Index i = 0; drawn_.is({Routine::herk, Routine::her2k}) && i < result.view.rows; ++i)
        result.view(i, i) = std::real(result.view(i, i));
      multiply(alpha_, b.view(), beta_, result.view);
    }
    if (drawn_.changes_a_triangle() && beta_ == T{1} && (alpha_ == T{0} || drawn_.spec.shape.k == 0)) return;
    const View<T>& from = drawn_.routine == Routine::trsm ? solution_.view : result.view;
    for_each_entry(from, [&](Index i, Index j) {
      if (!drawn_.changes_a_triangle() || drawn_.is_used(i, j)) c.view()(i, j) = from(i, j);
    });
  }

  TestMatrix<T> a, b, c;

 private:
  Level3Problem(const Level3Case& drawn, std::mt19937 random)
      : a(drawn.has_side() ? drawn.spec.shape.k : drawn.spec.shape.m, drawn.spec.shape.k, drawn.spec.a,
          drawn.spec.values, random),
        b(b_sides(drawn).first, b_sides(drawn).second, drawn.spec.b, drawn.spec.values, random),
        c(drawn.spec.shape.m, drawn.spec.shape.n, drawn.spec.c, drawn.spec.values, random),
        drawn_(drawn),
        alpha_(narrowed<T>(drawn.spec.alpha)),
        beta_(narrowed<T>(drawn.spec.beta)),
        solution_(c.view()) {
    if (drawn.has_side()) spoil_unused_part_of_a();
    if (drawn.routine == Routine::trsm) multiply(1, solution_.view, 0, c.view());
    if (drawn.is_triangular() || beta_ != T{0}) return;
    for_each_entry(c.view(), [&](Index i, Index j) {
      if (!drawn.changes_a_triangle() || drawn.is_used(i, j)) c.view()(i, j) = not_a_number<T>;
    });
  }

  static std::pair<Index, Index> b_sides(const Level3Case& drawn) {
    const auto [m, n, k] = drawn.spec.shape;
    return drawn.has_side()                            ? std::pair(m, n)
           : drawn.is({Routine::gemm, Routine::gemmt}) ? std::pair(k, n)
                                                       : std::pair(n, k);
  }

  void spoil_unused_part_of_a() const {
    const View<T>& square = a.view();
    const T far_from_singular = Real<T>(drawn_.spec.values == Values::real ? square.rows : 1);
    for_each_entry(square, [&](Index i, Index j) {
      if (drawn_.is_triangular())
        square(i, j) =
            i != j ? square(i, j) / far_from_singular : narrowed<T>(i % 2 == 0 ? c64(-2) : c64(1, 1));
      if (!drawn_.is_used(i, j) || (i == j && drawn_.is_triangular() && drawn_.diagonal == Diagonal::unit))
        square(i, j) = not_a_number<T>;
      if constexpr (is_complex<T>) {
        if (i == j && drawn_.is_hermitian()) square(i, j).imag(not_a_number<Real<T>>);
      }
    });
  }

  Dense<T> whole_a() const {
    return {a.view().rows, a.view().cols, [&](Index i, Index j) -> T {
              if (!drawn_.has_side()) return entry_of(a.view(), i, j);
              if (i == j && drawn_.is_hermitian()) return std::real(a.view()(i, j));
              if (i == j && drawn_.is_triangular() && drawn_.diagonal == Diagonal::unit) return 1;
              if (drawn_.is_used(i, j)) return entry_of(a.view(), i, j);
              return drawn_.is_triangular() ? 0
                                            : conjugated_if(drawn_.is_hermitian(), entry_of(a.view(), j, i));
            }};
  }

  /// The routine's product of A and `other`, on all of `into`.
  void multiply(T alpha, const View<T>& other, T beta, const View<T>& into) const {
    const Dense<T> x = whole_a();
    const Dense<T> y(drawn_.is({Routine::syrk, Routine::herk}) ? x.view : other);
    const auto turned = [&](const View<T>& view) {
      return drawn_.is_hermitian() ? view.adjoint() : view.transposed();
    };
    if (drawn_.has_side() && drawn_.side == Side::right)
      return blis_multiply<T>({alpha, y.view, x.view, beta, into});
    if (drawn_.has_side() || drawn_.is({Routine::gemm, Routine::gemmt}))
      return blis_multiply<T>({alpha, x.view, y.view, beta, into});
    blis_multiply<T>({alpha, x.view, turned(y.view), beta, into});
    if (drawn_.is({Routine::syr2k, Routine::her2k}))
      blis_multiply<T>({conjugated_if(drawn_.is_hermitian(), alpha), y.view, turned(x.view), 1, into});
  }

  Level3Case drawn_;
  T alpha_, beta_;
  Dense<T> solution_;
};

}  // namespace weft::test
