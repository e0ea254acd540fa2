// One node's share of a product under the elemental distribution.
#pragma once

#include "distribution/index_map.hpp"
#include "gemm/view.hpp"
#include "model/machine.hpp"

namespace weft {

template <class T>
struct Share {
  Shape shape;       ///< of the whole product
  Product<T> local;  ///< the entries of A, B and C that this node owns, at their home
};

/// Entry (i, j) lives on node (i mod r, j mod c), so a node's share is a strided view: nothing is copied.
template <class T>
View<T> share_of(const View<T>& whole, const GridShape& grid, const GridPosition& node) {
  const IndexRun rows = IndexMap(grid.rows).run(node.row, {0, whole.rows});
  const IndexRun cols = IndexMap(grid.cols).run(node.col, {0, whole.cols});
  return {whole.at(rows.first, cols.first), rows.local.size, cols.local.size, whole.row_stride * rows.step,
          whole.col_stride * cols.step,     whole.conjugated};
}

template <class T>
Share<T> share_of(const Product<T>& whole, const GridShape& grid, const GridPosition& node) {
  return {whole.shape(),
          {whole.alpha, share_of(whole.a, grid, node), share_of(whole.b, grid, node), whole.beta,
           share_of(whole.c, grid, node)}};
}

}  // namespace weft
