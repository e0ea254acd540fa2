// What the C++ interface checks of its matrices, and how it words a refusal.
#pragma once

#include <weft/weft.hpp>

#include "gemm/operation.hpp"

namespace weft {

template <class T>
View<T> view_of(const MatrixRef<T>& matrix) {
  return {{matrix.data},     matrix.rows,       matrix.cols,
          matrix.row_stride, matrix.col_stride, is_complex<std::remove_const_t<T>> && matrix.conjugated};
}

/// The rows and columns of A, B and C.
using MatrixSizes = std::array<Index, 6>;

template <class T>
MatrixSizes sizes_of(const Product<T>& product) {
  return {product.a.rows, product.a.cols, product.b.rows, product.b.cols, product.c.rows, product.c.cols};
}

/// What the sizes must be, given C's and A's columns.
inline MatrixSizes sizes_for(Routine routine, Side side, Index m, Index n, Index k) {
  using enum Routine;
  const Index order = side == Side::left ? m : n;
  switch (routine) {
    case gemm: return {m, k, k, n, m, n};
    case gemmt: return {n, k, k, n, n, n};
    case symm:
    case hemm: return {order, order, m, n, m, n};
    case syrk:
    case herk: return {n, k, 0, 0, n, n};
    case syr2k:
    case her2k: return {n, k, n, k, n, n};
    case potrf: return {0, 0, 0, 0, n, n};
    case getrf: return {0, 0, 0, 0, m, n};
    default: return {order, order, 0, 0, m, n};
  }
}

/// A `batch::Fault`, or 0.
template <class T>
int fault_of(const Product<T>& product, Routine routine = Routine::gemm, Side side = Side::left) {
  const auto& [alpha, a, b, beta, c] = product;
  const MatrixSizes wanted = sizes_for(routine, side, c.rows, c.cols, a.cols);
  if ((c.rows | c.cols | a.cols) < 0) return batch::negative_size;
  if (a.rows != wanted[0] || a.cols != wanted[1] || b.rows != wanted[2] || b.cols != wanted[3] ||
      c.rows != wanted[4])
    return batch::mismatched_sizes;
  if (c.conjugated) return batch::conjugated_c;
  if constexpr (is_complex<T>) {
    const bool real_beta = routine == Routine::herk || routine == Routine::her2k;
    if ((real_beta && beta.imag() != 0) || (routine == Routine::herk && alpha.imag() != 0))
      return batch::complex_scalar;
  }
  if (c.rows == 0 || c.cols == 0) return 0;
  const auto is_missing = [](const View<const T>& view) {
    return view.origin.base == nullptr && view.rows > 0 && view.cols > 0;
  };
  const bool reads_inputs = alpha != Accumulator<T>{0} || routine >= Routine::potrf;
  if (c.origin.base == nullptr || ((is_missing(a) || is_missing(b)) && reads_inputs))
    return batch::missing_data;
  return (c.row_stride == 0 && c.rows > 1) || (c.col_stride == 0 && c.cols > 1) ? batch::overlapping_c : 0;
}

// These throw InputError.
[[noreturn, gnu::cold]] void refuse(Routine routine, std::string_view why);
[[noreturn, gnu::cold]] void refuse(Routine routine, Side side, int fault, MatrixSizes sizes);

/// Nothing for 0.
std::optional<Index> chosen(Routine routine, Index value, std::string_view name, Index most = max_extent);

}  // namespace weft
