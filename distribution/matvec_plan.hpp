// How a machine does a dense matrix-vector product. The matrix is seen as it is stored, down its columns.
#pragma once

#include "gemm/vector/sweep.hpp"
#include "model/plan.hpp"

namespace weft {

struct MatVecTask {
  Dtype dtype;
  SweepForm form = SweepForm::plain;
  Index rows = 0;
  Index cols = 0;
};

struct MatVecPlan {
  GridShape grid;
  Placement placement;
  Index block = 1;      ///< the most of a vector that is on the chip at a time; a multiple of the nodes
  Index tile_rows = 1;  ///< of a node's share
  Index tile_cols = 1;
  Index tile_stride = 1;
  Index lookahead = 1;
  SweepPlan nest;

  // What a node holds, in elements.
  Index by_row = 0;  ///< its rows of one block
  Index by_col = 0;
  Index owned = 0;  ///< of one block of a vector

  Index buffer_bytes(const MatVecTask& task) const;
};

/// Throws InputError if `request` has a key that does not apply, or if the product or the plan does not fit.
MatVecPlan plan_matvec(const Machine& machine, const MatVecTask& task, const PlanRequest& request);

/// One that leaves nothing open.
std::string to_text(const MatVecPlan& plan);

}  // namespace weft
