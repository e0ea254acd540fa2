#include "gemm/operation.hpp"

#include "gemm/gemm.hpp"
#include "gemm/level3/symmetric.hpp"
#include "gemm/level3/triangular.hpp"

namespace weft {
namespace {

/// As BLAS has it, a Hermitian diagonal's imaginary parts are never read, and are set to zero.
template <class T>
void clear_imaginary_diagonal(const View<T>& c) {
  if constexpr (is_complex<T>) {
    for (Index i = 0; i < c.rows; ++i) c(i, i).imag(0);
  }
}

template <class T>
void update_by_rank(const Operation<T>& update, std::optional<Index> threads) {
  const bool hermitian = update.routine == Routine::herk || update.routine == Routine::her2k;
  const bool twice = update.routine == Routine::syr2k || update.routine == Routine::her2k;
  if (update.shape().k == 0 && update.beta == T{1}) return;
  if (hermitian) clear_imaginary_diagonal(update.c);
  if (twice) {
    update_by_two_terms(update, threads);
  } else {
    const View<const T>& a = update.a;
    multiply_into_triangle<T>(
        {update.alpha, a, hermitian ? a.adjoint() : a.transposed(), update.beta, update.c}, update.triangle,
        threads);
  }
  if (hermitian) clear_imaginary_diagonal(update.c);
}

}  // namespace

template <class T>
void perform_level3(const Operation<T>& operation, std::optional<Index> threads) {
  if (operation.c.rows == 0 || operation.c.cols == 0) return;
  const Routine routine = operation.routine;
  if (routine == Routine::gemm) return multiply_on_host<T>(operation, threads);
  if (routine == Routine::gemmt) return multiply_into_triangle<T>(operation, operation.triangle, threads);
  if (routine == Routine::symm || routine == Routine::hemm) return multiply_by_symmetric(operation, threads);
  if (routine == Routine::trmm || routine == Routine::trsm) return apply_triangular(operation, threads);
  update_by_rank(operation, threads);
}

#define WEFT_INSTANTIATE(T) template void perform_level3(const Operation<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
