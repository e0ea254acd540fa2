// The C++ interface of the sparse product.
#include <weft/sparse.hpp>

#include "api/vector_checks.hpp"
#include "gemm/sparse/sparse_matrix.hpp"

namespace weft {
namespace {

template <class T>
std::shared_ptr<const SparseAnalysis> check_and_analyse(const CsrRef<T, void>& given, bool wide,
                                                        const SparseOptions& options) {
  const Csr<T> matrix{given.rows, given.cols, {given.row_starts, wide}, {given.columns, wide}, given.values};
  if (std::min(matrix.rows, matrix.cols) < 0 || std::max(matrix.rows, matrix.cols) > max_extent)
    throw InputError("weft::SparseMatrix: the matrix is {}x{}; each side must be 0 to {}", matrix.rows,
                     matrix.cols, max_extent);
  if (matrix.rows > 0 &&
      (given.row_starts == nullptr ||
       ((given.columns == nullptr || given.values == nullptr) && matrix.starts[matrix.rows] != 0)))
    throw InputError("weft::SparseMatrix: an array has entries but no data; pass its address");
  if (options.block != 0 &&
      (options.format != SparseFormat::block_csr || std::ranges::count(block_sides, options.block) == 0))
    throw InputError(
        "weft::SparseMatrix: block is {}; give 2, 3, 4, 5, 6 or 8 with the format block_csr, or else 0",
        options.block);
  return std::make_shared<const Analysed<T>>(matrix, options.format, options.block,
                                             checked_threads("SparseMatrix", options.threads));
}

}  // namespace

#define WEFT_DEFINE(T)                                                                                     \
  std::shared_ptr<const SparseAnalysis> detail::analyse(const CsrRef<T, void>& matrix, bool wide,          \
                                                        const SparseOptions& options) {                    \
    return check_and_analyse(matrix, wide, options);                                                       \
  }                                                                                                        \
  void spmv(T alpha, const SparseMatrix<T>& a, const VectorRef<const T>& x, T beta, const VectorRef<T>& y, \
            int threads) {                                                                                 \
    const auto& matrix = static_cast<const Analysed<T>&>(a.analysis());                                    \
    check_vectors("spmv", matrix.attributes.rows, matrix.attributes.cols, alpha, x, y);                    \
    matrix.multiply(alpha, view_of(x), beta, view_of(y), checked_threads("spmv", threads));                \
  }
WEFT_FOR_EACH_ELEMENT(WEFT_DEFINE)

}  // namespace weft
