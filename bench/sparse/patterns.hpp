// Sparse matrices of the usual kinds, drawn from a seed.
#pragma once

#include <random>

#include "cli/market.hpp"

namespace weft::bench {

struct Drawn {
  std::string name;
  cli::Market market;
};

inline constexpr std::array<std::string_view, 3> pattern_kinds{"stencil", "block", "power-law"};

/// With 30,000 to 12,000,000 entries, log-uniformly.
Drawn draw_pattern(std::string_view kind, std::mt19937& random);

}  // namespace weft::bench
