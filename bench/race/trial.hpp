// One call of the race, and the classes of shapes that it is drawn from.
#pragma once

#include <array>
#include <random>
#include <string>
#include <string_view>

namespace weft::race {

enum class Kind { gemm, level3, level2, batch, groups, interleaved, factorisation };

/// Plain data, so that it can go through a pipe.
struct Trial {
  Kind kind = Kind::gemm;
  std::array<char, 8> routine{"gemm"};
  char type = 'd';
  char side = 'L', uplo = 'L', diag = 'N';
  int count = 1;  ///< of problems; as `groups`, each draws sizes of its own, up to m, n and k
  char trans_a = 'N';
  char trans_b = 'N';
  int m = 0, n = 0, k = 0;
  int padding = 0;       ///< added to every leading dimension
  int misalignment = 0;  ///< of every matrix from a cache line, in bytes
  int beta = 0;
  unsigned seed = 0;

  std::string_view name() const { return routine.data(); }
  double flops() const;

  /// For `groups`.
  Trial problem(int index) const;

  std::string text() const;
  bool operator==(const Trial&) const = default;
};

inline constexpr std::array<std::string_view, 4> gemm_classes{"small", "medium", "skinny", "large"};
inline constexpr std::array<std::string_view, 17> other_classes{
    "symm",  "hemm",   "syrk",        "herk",  "syr2k", "her2k", "trmm", "trsm", "gemmt",
    "batch", "groups", "interleaved", "potrf", "getrf", "gemv",  "symv", "hemv"};

/// Sizes are log-uniform. Four draws in five are real.
Trial draw_trial(std::string_view class_name, std::mt19937& random);

int log_uniform(int least, int most, std::mt19937& random);

}  // namespace weft::race
