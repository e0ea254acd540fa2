#include "gemm/native_node.hpp"

#include <omp.h>

#include <cfenv>
#include <chrono>

#include "gemm/threads.hpp"

namespace weft {

void NativeNode::fork_join(Index extent, Index step, const void* body, ErasedBody call) const {
  const Index trips = ceil_div(extent, step);
  const auto wanted = static_cast<int>(std::min(threads_, trips));
  const std::size_t share = memory_.size() / wanted / buffer_alignment * buffer_alignment;
  femode_t callers;  // its rounding mode, and whether it flushes to zero
  fegetmode(&callers);
  std::atomic<Index> dealt = 0;
  using Clock = std::chrono::steady_clock;
  const Clock::time_point forked = Clock::now();
  Clock::duration alone{};  // about what the loop would have taken without a fork
#pragma omp parallel num_threads(wanted)
  {
    // OpenMP may give fewer threads than wanted. Each starts on its own trip, then takes what is left.
    const int team = omp_get_num_threads();
    const int thread = omp_get_thread_num();
    NativeNode core(memory_.subspan(thread * share, share), 1, thread == 0 ? progress_ : nullptr);
    core.reports_for_ = team;
    femode_t own;
    if (thread != 0) {
      fegetmode(&own);
      fesetmode(&callers);
    }
    for (Index trip = thread; trip<trips; trip = trips> team ? team + dealt++ : trips) {
      call(body, core, trip_at(trip * step, step, extent));
    }
    if (thread == 0) {
      alone = (Clock::now() - forked) * team;
    } else {
      fesetmode(&own);
    }
  }
  if (const auto lost = Clock::now() - forked - alone; lost > std::chrono::microseconds(200))
    report_stall(lost);
}

}  // namespace weft
