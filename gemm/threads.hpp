// How many threads a product may use.
#pragma once

#include <chrono>
#include <optional>

#include "model/index.hpp"

namespace weft {

/// The least of OMP_NUM_THREADS, the affinity mask and the container's quota; and 1 wherever OpenMP would
/// give no team, or would hang.
Index default_threads();

/// Whether a call could get more than one thread. It is quicker to ask than how many.
bool may_fork(std::optional<Index> most);

/// The threads for one call of the library, given what else is going on.
class ThreadLease {
 public:
  /// `cycles` is about what the call would take on one core. `most` is the caller's own limit, which replaces
  /// the default.
  ThreadLease(double cycles, std::optional<Index> most);
  ThreadLease(const ThreadLease&) = delete;
  ThreadLease& operator=(const ThreadLease&) = delete;
  ~ThreadLease();

  Index threads() const { return threads_; }

  /// For work whose threads may end far apart for reasons of its own, such as page faults.
  void ignore_stalls();

 private:
  Index threads_ = 1;
  bool counted_ = false;
  bool ignores_stalls_ = false;
};

/// Notes a fork that took `lost` longer than running alone would have, since some thread had no CPU. After a
/// few of those, short products run alone for a while.
void report_stall(std::chrono::nanoseconds lost);

}  // namespace weft
