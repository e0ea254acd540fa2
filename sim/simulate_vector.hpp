// Simulates one matrix-vector product. SystemC elaborates once, so a process can call one of these once.
#pragma once

#include "distribution/matvec_plan.hpp"
#include "distribution/row_deal.hpp"
#include "gemm/vector/matvec.hpp"
#include "sim/session.hpp"

namespace weft::sim {

struct Watchers {
  Progress* progress = nullptr;
  Observations* observations = nullptr;
};

struct VectorRun {
  Counters counters;
  std::string_view core_limit;  ///< the part of a core that set its kernel's pace
};

template <class T>
MatVecTask task_of(const MatVec<T>& product) {
  const Sweep<T> sweep = product.sweep();
  return {dtype_of<T>, sweep.form, sweep.a.rows, sweep.a.cols};
}

template <class T>
VectorRun simulate(const Machine& machine, const MatVecPlan& plan, const MatVec<T>& product, Mode mode,
                   const Watchers& watchers = {});

/// `product` has x and y as its b and c.
template <class T>
VectorRun simulate(const Machine& machine, const RowDeal<T>& deal, const Product<T>& product, Mode mode,
                   const Watchers& watchers = {});

}  // namespace weft::sim
