#include "distribution/balance.hpp"

#include <gtest/gtest.h>

#include <set>

#include "tests/support/draw.hpp"
#include "tests/support/simulation.hpp"

namespace weft::test {
namespace {

std::vector<double> speeds_of(std::vector<double> times) {
  for (double& time : times) time = 1 / time;
  return times;
}

/// The speed that the shares really give: that of the node which finishes last.
double speed_reached(const std::vector<double>& speeds, const Balance& found) {
  double time = 0;
  std::size_t place = 0;
  for (const double layer : found.shares[2]) {
    for (const double row : found.shares[0]) {
      for (const double col : found.shares[1])
        time = std::max(time, layer * row * col / speeds[found.ranks[place++]]);
    }
  }
  return 1 / time;
}

TEST(Balance, ReachesTheExactOptima) {
  for (const auto& [times, optimum] : {std::pair<std::vector<double>, double>{{1, 2, 3, 6}, 2},
                                       {{1, 2, 3, 5}, 2},
                                       {{1, 1, 1, 2}, 3},
                                       {{1, 2, 5, 3, 6, 8, 4, 7, 9}, 323.0 / 120},
                                       {{9, 8, 7, 6, 5, 4, 3, 2, 1}, 323.0 / 120}}) {
    const std::vector<double> speeds = speeds_of(times);
    EXPECT_NEAR(speed_reached(speeds, balance(speeds, squarest(std::ssize(speeds)))), optimum, 1e-9);
  }
}

TEST(Balance, NoArrangementOrSharesOfTwoRowsDoBetter) {
  for_all([] {
    std::vector<double> speeds(6);
    for (double& speed : speeds) speed = real(draw(1, 12));
    const double found = balance(speeds, {2, 3}).speed;
    // With the first row's share as 1, a column takes what its slower node allows.
    double best = 0;
    std::sort(speeds.begin(), speeds.end());
    do {
      for (int tight = 0; tight < 3; ++tight) {
        const double second = speeds[3 + tight] / speeds[tight];
        double cols = 0;
        for (int col = 0; col < 3; ++col) cols += std::min(speeds[col], speeds[3 + col] / second);
        best = std::max(best, (1 + second) * cols);
      }
    } while (std::next_permutation(speeds.begin(), speeds.end()));
    return std::abs(found - best) < 1e-6;
  });
}

TEST(Balance, UsesEachNodeOnceAndStatesItsSpeed) {
  for_all([] {
    const GridShape grid{draw(1, 6), draw(1, 6)};
    const Index layers = draw(1, 3);
    std::vector<double> speeds(static_cast<std::size_t>(grid.nodes() * layers));
    for (double& speed : speeds) speed = real(draw(1, 4));
    const Balance found = balance(speeds, grid, layers);
    const std::set<Index> ranks(found.ranks.begin(), found.ranks.end());
    const double uniform = real(std::ssize(speeds)) * *std::min_element(speeds.begin(), speeds.end());
    const double reached = speed_reached(speeds, found);
    return ranks.size() == speeds.size() && reached > found.speed - 1e-6 && found.speed > uniform - 1e-6;
  });
}

TEST(Balance, SlowRowsCostLittleOnceWeighted) {
  const Shape cube{1024, 1024, 1024};
  const Machine mixed = cli::load_machine({"mixed", {}});
  Machine equal = mixed;
  equal.speeds.assign(16, mixed.total_speed() / 16);
  for (PlanRequest request : {PlanRequest{}, parse_plan_request("", "grid=4x4")}) {
    const double weighted = real(time_of(mixed, cube, request).cycles);
    EXPECT_GT(real(time_of(equal, cube, request).cycles) / weighted, 0.95);
    request.weighted = false;
    EXPECT_GT(real(time_of(mixed, cube, request).cycles) / weighted, 1.9);
  }
}

}  // namespace
}  // namespace weft::test
