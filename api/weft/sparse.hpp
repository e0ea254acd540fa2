// Sparse matrix-vector products, for `float`, `double` and their `std::complex`: analyse once, apply many
// times.
#pragma once

#include <memory>
#include <string>

#include "sparse_format.hpp"
#include "vector.hpp"

namespace weft {

/// The caller's arrays, in compressed sparse rows that count from 0. Row i has entries `row_starts[i]` up to
/// `row_starts[i + 1]`, in any order. Duplicates are added. `Int` is a signed integer of 32 or 64 bits.
template <class T, class Int>
struct CsrRef {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  const Int* row_starts = nullptr;
  const Int* columns = nullptr;
  const T* values = nullptr;
};

template <class T, class Int>
CsrRef<T, Int> csr(std::int64_t rows, std::int64_t cols, const Int* row_starts, const Int* columns,
                   const T* values) {
  return {rows, cols, row_starts, columns, values};
}

/// Zero leaves a choice to weft.
struct SparseOptions {
  SparseFormat format = SparseFormat::automatic;
  int block = 0;    ///< for block CSR: 2, 3, 4, 5, 6 or 8
  int threads = 0;  ///< the most that the analysis uses
};

template <class T>
class SparseMatrix;

#define WEFT_DECLARE(T)                                                                                    \
  namespace detail {                                                                                       \
  [[gnu::visibility("default")]] std::shared_ptr<const SparseAnalysis> analyse(                            \
      const CsrRef<T, void>& matrix, bool wide, const SparseOptions& options);                             \
  }                                                                                                        \
  [[gnu::visibility("default")]] void spmv(T alpha, const SparseMatrix<T>& a, const VectorRef<const T>& x, \
                                           T beta, const VectorRef<T>& y, int threads = 0);

/// `spmv`: y ← alpha·a·x + beta·y, by the rules of `gemv`. An x whose stride is not 1 is copied for the
/// call, which may throw std::bad_alloc.
WEFT_DECLARE(float)
WEFT_DECLARE(double)
WEFT_DECLARE(std::complex<float>)
WEFT_DECLARE(std::complex<double>)
#undef WEFT_DECLARE

/// A copy of a matrix in the form that suits it. Copies of this share it, and any number of threads may use
/// it at once.
template <class T>
class SparseMatrix {
 public:
  /// Throws std::invalid_argument, naming the row, if the arrays are not a matrix; or std::bad_alloc.
  template <class Int>
  explicit SparseMatrix(const CsrRef<T, Int>& matrix, const SparseOptions& options = {})
      : analysis_(detail::analyse(
            CsrRef<T, void>{matrix.rows, matrix.cols, matrix.row_starts, matrix.columns, matrix.values},
            sizeof(Int) == 8, options)) {
    static_assert(std::is_signed_v<Int> && (sizeof(Int) == 4 || sizeof(Int) == 8),
                  "indices must be signed, and of 32 or 64 bits");
  }

  // There are no moves, so that none is ever left empty.
  SparseMatrix(const SparseMatrix&) = default;
  SparseMatrix& operator=(const SparseMatrix&) = default;

  const SparseAnalysis& analysis() const { return *analysis_; }

 private:
  std::shared_ptr<const SparseAnalysis> analysis_;
};

}  // namespace weft
