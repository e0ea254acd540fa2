// The C++ interface of gemv, symv and hemv.
#include "api/checks.hpp"
#include "api/vector_checks.hpp"
#include "gemm/vector/matvec.hpp"

namespace weft {
namespace {

template <class T>
void run(std::string_view routine, Symmetry symmetry, Triangle triangle, T alpha, const MatrixRef<const T>& a,
         const VectorRef<const T>& x, T beta, const VectorRef<T>& y, int threads) {
  check_vectors(routine, a.rows, a.cols, alpha, x, y);
  if (symmetry != Symmetry::none && a.rows != a.cols)
    throw InputError("weft::{}: A is {}x{}; it must be square", routine, a.rows, a.cols);
  if (a.data == nullptr && a.rows > 0 && a.cols > 0 && alpha != T{0})
    throw InputError("weft::{}: A has entries but no data; pass its address", routine);
  multiply_vector<T>({{alpha, view_of(a), view_of(x), beta, view_of(y)}, symmetry, triangle},
                     checked_threads(routine, threads));
}

}  // namespace

#define WEFT_DEFINE_SYMMETRIC(name, symmetry, T)                                                          \
  void name(Triangle triangle, T alpha, const MatrixRef<const T>& a, const VectorRef<const T>& x, T beta, \
            const VectorRef<T>& y, int threads) {                                                         \
    run(#name, symmetry, triangle, alpha, a, x, beta, y, threads);                                        \
  }
#define WEFT_DEFINE(T)                                                                 \
  void gemv(T alpha, const MatrixRef<const T>& a, const VectorRef<const T>& x, T beta, \
            const VectorRef<T>& y, int threads) {                                      \
    run("gemv", Symmetry::none, Triangle::lower, alpha, a, x, beta, y, threads);       \
  }                                                                                    \
  WEFT_DEFINE_SYMMETRIC(symv, Symmetry::symmetric, T)                                  \
  WEFT_DEFINE_SYMMETRIC(hemv, Symmetry::hermitian, T)
WEFT_FOR_EACH_ELEMENT(WEFT_DEFINE)

}  // namespace weft
