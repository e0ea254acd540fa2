// Times a product on the host.
#pragma once

#include <chrono>
#include <limits>

#include "cli/job.hpp"

namespace weft::cli {

struct Timing {
  double best_seconds = std::numeric_limits<double>::infinity();
  Index runs = 0;
};

/// A short product is repeated, because its first run mostly times page faults and the start of threads.
inline Timing time_runs(const std::function<void()>& run, const std::function<void()>& reset,
                        const Job& job = Job::alone()) {
  using Clock = std::chrono::steady_clock;
  const auto since = [&](Clock::time_point start) {
    return job.max(std::chrono::duration<double>(Clock::now() - start).count());
  };
  constexpr double enough_seconds = 0.2;
  constexpr Index most_runs = 1000;
  Timing timing;
  for (const auto began = Clock::now();; reset()) {
    const double earlier = since(began);  // which also makes the ranks start together
    const auto start = Clock::now();
    run();
    const double seconds = since(start);
    timing.best_seconds = std::min(timing.best_seconds, seconds);
    if (++timing.runs == most_runs || earlier + seconds >= enough_seconds) return timing;
  }
}

}  // namespace weft::cli
