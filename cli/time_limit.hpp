// When a search should end: at its --budget, or at Ctrl-C.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "model/index.hpp"

namespace weft::cli {

class TimeLimit {
 public:
  /// `budget` is in seconds, or empty. From now on, the first Ctrl-C is only noted.
  explicit TimeLimit(const std::string& budget);

  static bool interrupted();
  bool has_budget() const { return seconds_.has_value(); }

  /// Of the budget; 0 without one.
  double share_spent() const { return seconds_ ? spent() / *seconds_ : 0; }

  /// For the first of so many searches that share what is left.
  TimeLimit part_of_rest(Index parts) const;

 private:
  using Clock = std::chrono::steady_clock;

  double spent() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }

  Clock::time_point began_ = Clock::now();
  std::optional<double> seconds_;
};

}  // namespace weft::cli
