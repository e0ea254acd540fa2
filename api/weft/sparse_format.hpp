// The forms of a sparse matrix, and what weft knows of one when it chooses.
#pragma once

#include <cstdint>
#include <string>

namespace weft {

enum class SparseFormat { automatic, csr, block_csr, sliced_ellpack };

struct SparseAttributes {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;
  double mean_row = 0;
  double row_deviation = 0;
  std::int64_t longest_row = 0;

  // From a sample of the rows.
  std::int64_t bandwidth = 0;  ///< the furthest that an entry lies from the diagonal
  double diagonal_share = 0;   ///< of the entries: those that line up with their neighbouring rows' entries
  int block = 0;               ///< the side of the blocks that suit it best
  double block_fill = 0;       ///< how full those are
};

struct SparseAnalysis {
  SparseAttributes attributes;
  SparseFormat format = SparseFormat::automatic;
  int block = 0;  ///< if the format is block CSR
  std::string reason;
  std::int64_t bytes = 0;  ///< that a product reads of the matrix
};

}  // namespace weft
