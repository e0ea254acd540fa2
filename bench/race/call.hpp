// A trial's operands, and the call that a library makes on them.
#pragma once

#include <memory>

#include "bench/race/trial.hpp"
#include "bench/race/worker.hpp"
#include "model/index.hpp"

namespace weft::race {

class Call {
 public:
  virtual ~Call() = default;

  virtual void repeat(Index calls) const = 0;
  virtual void reset() const = 0;

  /// If so, each call needs a reset first.
  virtual bool spoils_its_input() const = 0;

  /// Makes the first call, and checks it.
  virtual Answer first_answer() const = 0;
};

/// Null if the library lacks the routine.
std::unique_ptr<Call> make_call(void* library, const Trial& trial);

}  // namespace weft::race
