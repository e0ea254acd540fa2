// A product on the host, planned once: on one node of threads, or on a grid of them.
#pragma once

#include <optional>

#include "gemm/kernel.hpp"
#include "gemm/native_node.hpp"
#include "model/plan.hpp"

namespace weft {

struct NativeOptions {
  Index threads = 1;              ///< in all; a grid has at least one for each node
  std::optional<GridShape> grid;  ///< without one, the five loops run on the operands where they lie
  PlanRequest request;
  Progress* progress = nullptr;
};

template <class T>
class NativeRun {
 public:
  /// Throws InputError if the options contradict each other or the kernel.
  NativeRun(const Product<T>& product, const Kernel<T>& kernel, const NativeOptions& options);

  const Plan& plan() const { return plan_; }
  Index threads() const { return threads_per_node_ * plan_.grid.nodes(); }

  /// Call it only for operands that fit in memory, or its arithmetic may overflow.
  Index scratch_bytes() const { return bytes_per_node() * plan_.grid.nodes(); }

  void operator()() const;

 private:
  Index bytes_per_node() const;

  Product<T> product_;
  const Kernel<T>& kernel_;
  NativeOptions options_;
  Index threads_per_node_;
  Plan plan_;
};

}  // namespace weft
