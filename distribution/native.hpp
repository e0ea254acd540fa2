// A product on the host, planned once: on one node of threads, or on a grid of them.
#pragma once

#include <optional>
#include <variant>

#include "gemm/kernel.hpp"
#include "gemm/native_node.hpp"
#include "model/plan.hpp"

namespace weft {

struct NativeOptions {
  Index threads = 1;              ///< at most so many in all, but a grid has one for each node
  std::optional<GridShape> grid;  ///< without one, the five loops run on the operands where they lie
  PlanRequest request;
  Progress* progress = nullptr;
};

template <class T>
class NativeRun {
 public:
  /// Throws InputError if the options contradict each other or the kernel.
  NativeRun(const Product<T>& product, const Kernel<T>& kernel, const NativeOptions& options);

  const std::variant<NativePlan, Plan>& plan() const { return plan_; }
  const NestPlan& nest() const;
  Index threads() const { return threads_per_node_ * nodes(); }
  Index scratch_bytes() const { return bytes_per_node_ * nodes(); }

  /// The most roundings that any term of a sum meets.
  Index summation_depth() const;

  void operator()() const;

 private:
  Index nodes() const { return options_.grid.value_or(GridShape{}).nodes(); }

  Product<T> product_;
  const Kernel<T>& kernel_;
  NativeOptions options_;
  Index threads_per_node_;
  Index bytes_per_node_ = 0;
  bool small_ = false;
  std::variant<NativePlan, Plan> plan_;
};

}  // namespace weft
