// One product of the race, and the classes of shapes that it is drawn from.
#pragma once

#include <array>
#include <random>
#include <string>
#include <string_view>

namespace weft::race {

/// Plain data, so that it can go through a pipe.
struct Trial {
  char type = 'd';
  char trans_a = 'N';
  char trans_b = 'N';
  int m = 0, n = 0, k = 0;
  int padding = 0;       ///< added to every leading dimension
  int misalignment = 0;  ///< of every matrix from a cache line, in bytes
  int beta = 0;
  unsigned seed = 0;

  double flops() const { return (type == 'c' || type == 'z' ? 8.0 : 2.0) * m * n * k; }
  std::string text() const;
  bool operator==(const Trial&) const = default;
};

inline constexpr std::array<std::string_view, 4> class_names{"small", "medium", "skinny", "large"};

/// Sizes are log-uniform. Four draws in five are real.
Trial draw_trial(std::string_view class_name, std::mt19937& random);

int log_uniform(int least, int most, std::mt19937& random);

}  // namespace weft::race
