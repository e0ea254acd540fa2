// Gathers a batch's errors, from any thread, in the form that the caller asked for.
#pragma once

#include <mutex>

#include "api/weft/types.hpp"
#include "model/index.hpp"

namespace weft {

/// A code is 0 for success, negative for a bad argument, and positive for the step at which a factorisation
/// failed. A group's is the least of its problems' that is not 0, and the batch's is that of its first group
/// to fail. So no code depends on the threads.
class Verdicts {
 public:
  /// `codes` has a zero for each problem or for each group, if `report` asks for those.
  Verdicts(Report report, int* codes) : report_(report), codes_(codes) {}

  [[gnu::cold]] void fail(Index group, Range problems, int code);

  int code() const { return code_; }

 private:
  std::mutex mutex_;
  Report report_;
  int* codes_;
  Index first_group_ = 0;
  int code_ = 0;
};

}  // namespace weft
