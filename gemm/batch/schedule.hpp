// Shares a batch's groups out over the threads, by their work.
#pragma once

#include "gemm/batch/batch.hpp"

namespace weft {

class Groups {
 public:
  virtual Index size() const = 0;
  virtual Index count(Index group) const = 0;  ///< of its problems

  /// About how long one of its problems takes on one core.
  virtual double cycles(Index group) const = 0;

  /// Checks the group's arguments too. A group of no problems gets one empty portion.
  virtual void perform(const Portion& portion) const = 0;

 protected:
  ~Groups() = default;
};

/// The cycles of one problem in a batch, whose work is about that of a GEMM of this shape.
template <class T>
double batched_cycles(const Shape& shape) {
  constexpr double bytes_per_cycle = std::is_same_v<T, f128> ? 2 : 128 / parts_of<T>;
  constexpr double call_cycles = 30;
  const auto padded = Shape{std::max(shape.m, interleave_width<T>), shape.n, shape.k + 4};
  return call_cycles +
         std::max(padded.multiply_adds(), 0.0) * real(bytes_of<Accumulator<T>>) / bytes_per_cycle;
}

/// How many codes `Verdicts` needs room for.
Index codes_in(Report report, const Groups& groups);

/// Threads take runs of whole problems, of about equal work. A problem too large to be evened out that way
/// gets all the threads.
void perform_all(const Groups& groups, Verdicts& verdicts, std::optional<Index> threads);

}  // namespace weft
