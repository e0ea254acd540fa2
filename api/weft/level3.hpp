// The rest of level 3, for `float`, `double` and their `std::complex`.
//
// `triangle` is of the view as it is passed, after any `.transposed()`. c is what changes, and must overlap
// no other operand. `threads` is the most to use, or 0 to leave that to weft. Wrong shapes throw
// std::invalid_argument, with c untouched.
#pragma once

#include "batch.hpp"

namespace weft {
namespace detail {

#define WEFT_DECLARE(T) \
  [[gnu::visibility("default")]] void run_one(const batch::Group<T>& group, int threads);
WEFT_DECLARE(float)
WEFT_DECLARE(double)
WEFT_DECLARE(std::complex<float>)
WEFT_DECLARE(std::complex<double>)
#undef WEFT_DECLARE

}  // namespace detail

/// One triangle of c ← alpha·a·b + beta·c.
template <class T>
void gemmt(Triangle triangle, batch::Scalar<T> alpha, batch::Inputs<T> a, batch::Inputs<T> b,
           batch::Scalar<T> beta, const MatrixRef<T>& c, int threads = 0) {
  detail::run_one(batch::gemmt<T>(1, triangle, alpha, a, b, beta, c), threads);
}

/// symm: c ← alpha·a·b + beta·c, or with b·a, where one triangle holds the symmetric a.
/// syrk: one triangle of c ← alpha·a·aᵀ + beta·c.
/// syr2k: one triangle of c ← alpha·a·bᵀ + alpha·b·aᵀ + beta·c.
///
/// hemm, herk and her2k are their Hermitian forms. her2k conjugates its second alpha. Its beta must be real,
/// and so must both of herk's scalars.
#define WEFT_SYMMETRIC(kind)                                                                          \
  template <class T>                                                                                  \
  void kind##mm(Side side, Triangle triangle, batch::Scalar<T> alpha, batch::Inputs<T> a,             \
                batch::Inputs<T> b, batch::Scalar<T> beta, const MatrixRef<T>& c, int threads = 0) {  \
    detail::run_one(batch::kind##mm<T>(1, side, triangle, alpha, a, b, beta, c), threads);            \
  }                                                                                                   \
  template <class T>                                                                                  \
  void kind##rk(Triangle triangle, batch::Scalar<T> alpha, batch::Inputs<T> a, batch::Scalar<T> beta, \
                const MatrixRef<T>& c, int threads = 0) {                                             \
    detail::run_one(batch::kind##rk<T>(1, triangle, alpha, a, beta, c), threads);                     \
  }                                                                                                   \
  template <class T>                                                                                  \
  void kind##r2k(Triangle triangle, batch::Scalar<T> alpha, batch::Inputs<T> a, batch::Inputs<T> b,   \
                 batch::Scalar<T> beta, const MatrixRef<T>& c, int threads = 0) {                     \
    detail::run_one(batch::kind##r2k<T>(1, triangle, alpha, a, b, beta, c), threads);                 \
  }
WEFT_SYMMETRIC(sy)
WEFT_SYMMETRIC(he)
#undef WEFT_SYMMETRIC

/// trmm: c ← alpha·a·c, or alpha·c·a, where a is triangular. trsm: the same with a⁻¹.
#define WEFT_TRIANGULAR(name)                                                                            \
  template <class T>                                                                                     \
  void name(Side side, Triangle triangle, Diagonal diagonal, batch::Scalar<T> alpha, batch::Inputs<T> a, \
            const MatrixRef<T>& c, int threads = 0) {                                                    \
    detail::run_one(batch::name<T>(1, side, triangle, diagonal, alpha, a, c), threads);                  \
  }
WEFT_TRIANGULAR(trmm)
WEFT_TRIANGULAR(trsm)
#undef WEFT_TRIANGULAR

}  // namespace weft
