// One call of any routine, on views.
#pragma once

#include <optional>

#include "gemm/band.hpp"

namespace weft {

/// `c` is always what changes, and a routine that has no A or B leaves that view empty.
///
///   gemm, gemmt   c ← alpha·a·b + beta·c; for gemmt, on one triangle of c
///   symm, hemm    the same, or with b·a, where a is stored as one triangle
///   syrk, herk    c ← alpha·a·aᵀ + beta·c, on one triangle; herk has aᴴ
///   syr2k, her2k  c ← alpha·(a·bᵀ + b·aᵀ) + beta·c, on one triangle; her2k has ᴴ, and conjugates one alpha
///   trmm, trsm    c ← alpha·a·c or alpha·a⁻¹·c, or with a on the right, where a is triangular
///   potrf, getrf  c ← its factors
///   potrs, getrs  c ← A⁻¹·c, where a has A's factors
template <class T>
struct Operation : Product<T> {
  Routine routine = Routine::gemm;
  Side side = Side::left;
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;
  System system = System::plain;
};

/// About as much work as a GEMM of this shape.
template <class T>
Shape work_of(const Operation<T>& operation) {
  const Index rows = operation.c.rows;
  const Index cols = operation.c.cols;
  const bool factorises = operation.routine == Routine::potrf || operation.routine == Routine::getrf;
  return {rows, cols, factorises ? std::min(rows, cols) : operation.a.cols};
}

/// Any level-3 routine, on at most `threads`.
template <class T>
void perform_level3(const Operation<T>& operation, std::optional<Index> threads);

}  // namespace weft
