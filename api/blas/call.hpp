// A call of any routine in BLAS's terms: its arguments, their checks, and the views that they describe.
#pragma once

#include "gemm/batch/batch.hpp"

namespace weft::blas {

// CBLAS's own numbers.
enum : int { row_major = 101, column_major = 102 };
enum : int { no_trans = 111, trans = 112, conj_trans = 113 };
enum : int { upper = 121, lower = 122, non_unit = 131, unit = 132, left = 141, right = 142 };

/// The matrix that changes is always `c`.
enum class Field {
  none,
  layout,
  side,
  uplo,
  trans_a,
  trans_b,
  diag,
  m,
  n,
  k,
  lda,
  ldb,
  ldc,
  alpha,
  beta,
  a,
  b,
  c,
  pivots
};

template <class... Routines>
constexpr bool is_one_of(Routine routine, Routines... routines) {
  return ((routine == routines) || ...);
}

/// What a routine does not take keeps its valid default.
template <Routine R, class T>
struct Call {
  using enum Routine;

  int layout = column_major;
  int side = left, uplo = lower, trans_a = no_trans, trans_b = no_trans, diag = non_unit;
  Index m = 0, n = 0, k = 0, lda = 1, ldb = 1, ldc = 1;
  Accumulator<T> alpha{}, beta{};
  Places<const T> a{}, b{};
  Places<T> c{};
  Places<int> pivots{};

  /// The first, in the order in which every routine lists them.
  Field bad_field() const {
    if (const Field bad = bad_option_or_size(); bad != Field::none) return bad;
    if (!a_matrix().fits(lda)) return Field::lda;
    if (!b_matrix().fits(ldb)) return Field::ldb;
    return c_matrix().fits(ldc) ? Field::none : Field::ldc;
  }

  Field bad_option_or_size() const {
    const auto is_op = [](int op) { return op >= no_trans && op <= conj_trans; };
    const int barred = !is_complex<T>              ? 0
                       : is_one_of(R, syrk, syr2k) ? conj_trans
                       : is_one_of(R, herk, her2k) ? trans
                                                   : 0;
    if (layout != row_major && layout != column_major) return Field::layout;
    if (side != left && side != right) return Field::side;
    if (uplo != lower && uplo != upper) return Field::uplo;
    if (!is_op(trans_a) || trans_a == barred) return Field::trans_a;
    if (!is_op(trans_b)) return Field::trans_b;
    if (diag != unit && diag != non_unit) return Field::diag;
    if ((m | n | k) < 0) return m < 0 ? Field::m : n < 0 ? Field::n : Field::k;
    return Field::none;
  }

  /// Its views have no memory.
  Operation<T> operation() const {
    const bool turned = is_one_of(R, trmm, trsm) && trans_a != no_trans;
    return {{alpha, a_matrix().template view<const T>(lda), b_matrix().template view<const T>(ldb), beta,
             c_matrix().template view<T>(ldc)},
            R,
            side == left ? Side::left : Side::right,
            (uplo == lower) != turned ? Triangle::lower : Triangle::upper,
            diag == unit ? Diagonal::unit : Diagonal::stored,
            R == getrs ? static_cast<System>(trans_a - no_trans) : System::plain};
  }

  Batch<T> batch(Index count) const { return {operation(), count, a, b, c, pivots}; }

 private:
  /// As the routine uses it, after any transposing.
  struct Matrix {
    Index rows = 0, cols = 0;
    bool runs_down = true;
    bool conjugated = false;

    bool fits(Index leading) const { return leading >= std::max<Index>(runs_down ? rows : cols, 1); }

    template <class U>
    View<U> view(Index leading) const {
      return {{}, rows, cols, runs_down ? 1 : leading, runs_down ? leading : 1, conjugated};
    }
  };

  Matrix matrix(Index rows, Index cols, int op = no_trans) const {
    return {rows, cols, (op == no_trans) == (layout == column_major), is_complex<T> && op == conj_trans};
  }

  Matrix a_matrix() const {
    if (is_one_of(R, potrf, getrf)) return {};
    if (is_one_of(R, potrs, getrs)) return matrix(m, m);
    if (is_one_of(R, symm, hemm, trmm, trsm))
      return side == left ? matrix(m, m, trans_a) : matrix(n, n, trans_a);
    return matrix(R == gemm ? m : n, k, trans_a);
  }

  Matrix b_matrix() const {
    if (is_one_of(R, gemm, gemmt)) return matrix(k, n, trans_b);
    if (is_one_of(R, syr2k, her2k)) return matrix(n, k, trans_a);
    return is_one_of(R, symm, hemm) ? matrix(m, n) : Matrix{};
  }

  Matrix c_matrix() const { return matrix(is_one_of(R, gemmt, syrk, herk, syr2k, her2k, potrf) ? n : m, n); }
};

}  // namespace weft::blas
