// The points of a sweep: every combination of the values that --vary names.
#pragma once

#include "cli/commands.hpp"

namespace weft::cli {

class SweepSpace {
 public:
  static constexpr Index max_points = 1'000'000;

  /// Throws InputError if a key is unknown or repeated, or a value is one that its key never takes.
  SweepSpace(const std::vector<std::string>& varied, const Machine& machine);

  Index points() const { return points_; }

  /// As typed.
  std::vector<std::string> keys() const;

  /// The last key changes fastest.
  std::vector<std::string> values_at(Index point) const;

  /// Throws InputError if the point's keys contradict each other.
  void apply(Index point, Options& options, Machine& machine) const;

  /// Of all the keys and values.
  std::string text() const;

 private:
  struct Varied {
    std::string key;
    std::vector<std::string> values;
  };

  std::vector<Varied> varied_;
  Index points_ = 1;
};

}  // namespace weft::cli
