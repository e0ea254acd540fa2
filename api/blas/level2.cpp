// The entry points of gemv, symv and hemv. x and y take the places of B and C, and their increments those of
// ldb and ldc.
#include "api/blas/single.hpp"
#include "gemm/vector/matvec.hpp"

#define WEFT_LIST_gemv(X) X(trans_a), X(m), X(n), WEFT_FULL_UPDATE(X)
#define WEFT_LIST_symv(X) X(uplo), X(n), WEFT_FULL_UPDATE(X)

namespace weft::blas {
namespace {

/// A negative increment walks back from the far end.
template <class T>
View<T> vector_at(const Places<T>& place, Index length, Index increment) {
  return {{place.first, increment < 0 && place.first != nullptr ? (1 - length) * increment : 0},
          length,
          1,
          increment};
}

template <Routine R, class T>
Field run(const Call<R, T>& call) {
  const Index m = R == Routine::gemm ? call.m : call.n;
  const Index n = call.n;
  const bool by_columns = call.layout == column_major;
  if (const Field bad = call.bad_option_or_size(); bad != Field::none) return bad;
  if (call.lda < std::max<Index>(by_columns ? m : n, 1)) return Field::lda;
  if (call.ldb == 0 || call.ldc == 0) return call.ldb == 0 ? Field::ldb : Field::ldc;
  if (m == 0 || n == 0) return Field::none;
  const View<const T> stored{{call.a.first}, m, n, by_columns ? 1 : call.lda, by_columns ? call.lda : 1};
  const View<const T> a = call.trans_a == no_trans ? stored
                          : call.trans_a == trans  ? stored.transposed()
                                                   : stored.adjoint();
  multiply_vector<T>(
      for_host<SweepKernel<T>>(),
      {{call.alpha, a, vector_at(call.b, a.cols, call.ldb), call.beta, vector_at(call.c, a.rows, call.ldc)},
       R == Routine::gemm   ? Symmetry::none
       : R == Routine::symm ? Symmetry::symmetric
                            : Symmetry::hermitian,
       call.uplo == lower ? Triangle::lower : Triangle::upper},
      {});
  return Field::none;
}

}  // namespace

// Each passes its arguments as the level-3 routine that it is one column of.
#define WEFT_GEMV_ENTRIES(x, T, routine) WEFT_ENTRIES_LISTED(x##gemv, T, routine, WEFT_LIST_gemv)
#define WEFT_SYMV_ENTRIES(x, T) WEFT_ENTRIES_LISTED(x##symv, T, symm, WEFT_LIST_symv)
#define WEFT_HEMV_ENTRIES(x, T, routine) WEFT_ENTRIES_LISTED(x##hemv, T, routine, WEFT_LIST_symv)
WEFT_IN_BLAS_TYPES(WEFT_GEMV_ENTRIES, gemm)
WEFT_SYMV_ENTRIES(s, float)
WEFT_SYMV_ENTRIES(d, double)
WEFT_IN_COMPLEX_TYPES(WEFT_HEMV_ENTRIES, hemm)

}  // namespace weft::blas
