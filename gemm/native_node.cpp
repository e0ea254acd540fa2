#include "gemm/native_node.hpp"

#include <omp.h>

#include <cfenv>
#include <chrono>

#include "gemm/threads.hpp"

namespace weft {
namespace {

/// A loop's body reaches its plan and operands through a chain of references into its callers' frames. Each
/// link would be a miss in another core's cache, so all are asked for at once.
void prefetch_frames(const void* innermost) {
  constexpr std::intptr_t frame_bytes = 1536;
  for (std::intptr_t offset = 0; offset < frame_bytes; offset += buffer_alignment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(innermost) + offset));
  }
}

}  // namespace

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
  const void* const frames = &callers;
  const std::span<std::byte> memory = memory_;
#pragma omp parallel num_threads(wanted)
  {
    prefetch_frames(frames);
    // OpenMP may give fewer threads than wanted. Each starts on its own trip, then takes what is left.
    const int team = omp_get_num_threads();
    const int thread = omp_get_thread_num();
    NativeNode core(memory.subspan(thread * share, share), 1, thread == 0 ? progress_ : nullptr);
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
