// The sparse product that the user asked for: its operands and its check.
#pragma once

#include "cli/market.hpp"
#include "cli/problem.hpp"
#include "gemm/sparse/csr.hpp"

namespace weft::cli {

/// With sorted rows, and duplicates added. An array's zeros are left out. Throws InputError, naming `path`,
/// if an entry is too large for T.
template <class T>
CsrMatrix<T> compress(const Market& market, const std::string& path);

/// The options' a, b and c name the matrix, x and the starting y.
struct SparseFiles {
  /// Checks the options, the sizes and the memory that they need. Throws InputError.
  explicit SparseFiles(const ProblemOptions& options);

  Market market;
  std::unique_ptr<MatrixFile> x, y;
  Dtype dtype;
  c64 alpha, beta;
};

template <class T>
class SparseProblem {
 public:
  /// Throws InputError.
  SparseProblem(const ProblemOptions& options, SparseFiles files);

  const CsrMatrix<T>& matrix() const { return matrix_; }
  double flops() const { return dtype_of<T>.flops({alpha_ == T{0} ? 0 : std::ssize(matrix_.values), 1, 1}); }

  /// Its b and c are x and y.
  Product<T> vectors() const {
    return {alpha_, {}, x_.share<const T>().entries, beta_, y_.share<T>().entries};
  }

  /// Puts back the y that the product starts from.
  void reset_y() const;

  /// Checks y, and writes it to --out unless it is wrong.
  Outcome finish() const;

 private:
  std::optional<std::string> find_fault() const;

  const ProblemOptions& options_;
  CsrMatrix<T> matrix_;
  T alpha_;
  T beta_;
  Matrix x_, y_before_, y_;
};

}  // namespace weft::cli
