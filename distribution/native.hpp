// A product on the host, planned once: on one node of threads, or on a grid of them.
#pragma once

#include <optional>

#include "distribution/planner.hpp"
#include "gemm/kernel.hpp"
#include "gemm/native_node.hpp"
#include "model/plan.hpp"

namespace weft {

struct NativeOptions {
  Index threads = 1;              ///< at most so many in all, but a grid has one for each node
  std::optional<GridShape> grid;  ///< without one, the five loops run on the operands where they lie
  PlanRequest request;
};

/// Throws InputError if a plan has a tile that the kernel lacks.
void check_tile(const Blocking& block, const KernelTraits& kernel, std::string_view name);

template <class T>
class NativeRun {
 public:
  /// Throws InputError if the options contradict each other or the kernel.
  NativeRun(const Product<T>& product, const Kernel<Accumulator<T>>& kernel, const NativeOptions& options);

  /// Empty without a grid.
  const Choice& choice() const { return choice_; }
  const NativePlan& plan() const { return plan_; }  ///< without a grid
  const NestPlan& nest() const { return choice_.empty() ? plan_.nest : choice_.front().plan.nest; }
  Index threads() const { return threads_per_node_ * nodes(); }
  bool is_matvec() const { return is_matvec_; }  ///< gemv does it, and no plan applies
  double scratch_bytes() const;

  /// The most roundings that any term of a sum meets.
  Index summation_depth() const;

  void operator()() const { (*this)(product_); }

  /// On other memory, laid out as the product was when it was planned.
  void operator()(const Product<T>& product, Progress* progress = nullptr) const;

 private:
  Index nodes() const { return options_.grid.value_or(GridShape{}).nodes(); }

  Product<T> product_;
  const Kernel<Accumulator<T>>& kernel_;
  NativeOptions options_;
  Index threads_per_node_;
  Index bytes_per_node_ = 0;
  bool small_ = false;
  bool is_matvec_ = false;
  NativePlan plan_;
  Choice choice_;
};

}  // namespace weft
