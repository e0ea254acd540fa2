// How a machine takes a sparse matrix: each node gets a run of rows with about equally many entries.
#pragma once

#include "gemm/sparse/sparse_matrix.hpp"
#include "model/footprint.hpp"

namespace weft {

template <class T>
struct RowDeal {
  /// The entries of some rows that meet one part of x. Its columns count along that part.
  struct Panel {
    std::vector<Range> runs;  ///< of x, in whole lines, which lie end to end in the node
    Index cols;
    Segmented<T> matrix;
    std::vector<Range> tiles;  ///< runs of its segments that travel together
  };

  /// Rows whose part of y is in the node at one time.
  struct Block {
    Range rows;
    std::vector<Panel> panels;
  };

  std::vector<std::vector<Block>> by_node;
  Index most_rows = 0;
  Index most_cols = 0;
  Index tile_bytes = 0;
  Index matrix_bytes = 0;

  Index buffer_bytes() const {
    return weft::buffer_bytes(most_rows, bytes_of<T>) + weft::buffer_bytes(most_cols, bytes_of<T>) +
           2 * tile_bytes;
  }
};

/// Its rows must be sorted. Throws InputError if it does not fit the machine.
template <class T>
RowDeal<T> deal_rows(const Machine& machine, const CsrMatrix<T>& matrix, const SparseForm& form);

}  // namespace weft
