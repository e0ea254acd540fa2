// The search for the host's best plan, by measurement on a machine whose speed may wander.
#pragma once

#include <functional>

#include "gemm/traits.hpp"
#include "model/plan.hpp"

namespace weft::tune {

struct HostTrials {
  /// Multiplies as `request` says, and returns the seconds that it took. Throws InputError if it cannot.
  std::function<double(const PlanRequest&)> time;
  std::function<bool()> go_on;        ///< with the search
  std::function<bool()> may_confirm;  ///< its result, afterwards
};

struct HostTuning {
  PlanRequest best;           ///< with every block size, the order and the packing
  double gain = 0;            ///< the default's time over its own: the median of fresh pairs; 0 if none ran
  bool is_confirmed = false;  ///< it beats the default beyond the noise
  Index plans = 0;
};

/// `start` has broadcast tiles, is not transposed, and keeps to `fixed`.
HostTuning tune_host(const NestPlan& start, const PlanRequest& fixed, const Shape& shape,
                     const KernelTraits& kernel, const HostTrials& trials);

}  // namespace weft::tune
