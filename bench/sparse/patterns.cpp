#include "bench/sparse/patterns.hpp"

#include <fmt/core.h>

#include "bench/race/trial.hpp"

namespace weft::bench {
namespace {

/// Each point stands for a dense block.
void add_block(cli::Market& market, Index row, Index col, Index side, std::mt19937& random) {
  for (Index at = 0; at < side * side; ++at) {
    market.entries.push_back({static_cast<std::int32_t>(row * side + at / side),
                              static_cast<std::int32_t>(col * side + at % side),
                              std::uniform_real_distribution<double>(-1, 1)(random)});
  }
}

/// 5 or 9 points in a plane, or 7 or 27 in a box.
Drawn stencil(Index entries, Index side, std::mt19937& random) {
  const Index points = std::array{5, 9, 7, 27}[random() % 4];
  const bool flat = points == 5 || points == 9;
  const auto width =
      static_cast<Index>(std::pow(real(entries) / real(points * side * side), flat ? 1.0 / 2 : 1.0 / 3)) + 2;
  const Index count = width * width * (flat ? 1 : width);
  Drawn drawn{fmt::format("{}-point, width {}, {} a point", points, width, side), {}};
  drawn.market.rows = drawn.market.cols = count * side;
  for (Index point = 0; point < count; ++point) {
    for (Index step = 0; step < 27; ++step) {
      const Index x = step % 3 - 1, y = step / 3 % 3 - 1, z = step / 9 - 1;
      const auto within = [&](Index at) { return at >= 0 && at < width; };
      const bool is_used = (z == 0 || !flat) && (points == 9 || points == 27 || x * x + y * y + z * z <= 1);
      if (is_used && within(point % width + x) && within(point / width % width + y) &&
          within(point / width / width + z))
        add_block(drawn.market, point, point + x + (y + z * width) * width, side, random);
    }
  }
  return drawn;
}

/// A few blocks in each row, scattered within a band.
Drawn scattered_blocks(Index entries, Index side, std::mt19937& random) {
  const int mean = race::log_uniform(4, 24, random);
  const Index count = entries / (mean * side * side) + mean;
  const Index band = std::min<Index>(race::log_uniform(100, 100000, random), count);
  Drawn drawn{fmt::format("{0} blocks of {1}x{1} within {2}", mean, side, band), {}};
  drawn.market.rows = drawn.market.cols = count * side;
  for (Index row = 0; row < count; ++row) {
    for (Index left = std::poisson_distribution<>(mean)(random); left >= 0; --left)
      add_block(drawn.market, row,
                std::clamp<Index>(row - band / 2, 0, count - band) + static_cast<Index>(random() % band),
                side, random);
  }
  return drawn;
}

/// The rows' lengths have a Pareto distribution. In half of them, some columns are as popular.
Drawn power_law(Index entries, std::mt19937& random) {
  std::uniform_real_distribution<double> unit(0, 1);
  const double tail = 1.2 + unit(random);
  const int least = race::log_uniform(1, 8, random);
  const double skew = random() % 2 == 0 ? 1 : 3;
  const auto count = static_cast<Index>(real(entries) * (tail - 1) / tail / least) + 16;
  Drawn drawn{fmt::format("tail {:.2f} from {}, skew {}", tail, least, skew), {}};
  drawn.market.rows = drawn.market.cols = count;
  for (Index row = 0; row < count; ++row) {
    for (auto left = static_cast<Index>(std::min(least * std::pow(1 - unit(random), -1 / tail), real(count)));
         left > 0; --left)
      add_block(drawn.market, row, static_cast<Index>(real(count) * std::pow(unit(random), skew)), 1, random);
  }
  return drawn;
}

}  // namespace

Drawn draw_pattern(std::string_view kind, std::mt19937& random) {
  const Index entries = race::log_uniform(30'000, 12'000'000, random);
  if (kind == "stencil") return stencil(entries, 1, random);
  if (kind == "power-law") return power_law(entries, random);
  const Index side = race::log_uniform(2, 8, random);
  return random() % 2 == 0 ? stencil(entries, side, random) : scattered_blocks(entries, side, random);
}

}  // namespace weft::bench
