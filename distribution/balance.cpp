#include "distribution/balance.hpp"

#include <numeric>
#include <random>

namespace weft {
namespace {

constexpr Index most_nodes_solved_exactly = 9;
constexpr Index effort_per_arrangement = 40'000;  // nodes looked at
constexpr double gain = 1 + 1e-9;                 // less is rounding

double sum(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

std::vector<Index> counting(Index count) {
  std::vector<Index> all(static_cast<std::size_t>(count));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<Index> descending(std::span<const double> values) {
  std::vector<Index> order = counting(std::ssize(values));
  std::stable_sort(order.begin(), order.end(),
                   [&](Index x, Index y) { return values[x] > values[y] * gain; });
  return order;
}

struct Plane {
  std::vector<Index> ranks;
  std::vector<double> rows, cols;
  double speed = 0;
};

class PlaneSolver {
 public:
  PlaneSolver(std::span<const double> speeds, const GridShape& grid)
      : speeds_(speeds),
        grid_(grid),
        fastest_first_(descending(speeds)),
        perfect_(std::accumulate(speeds.begin(), speeds.end(), 0.0)) {}

  Plane solve() {
    try_arrangement(counting(grid_.nodes()));  // on a tie, neighbours stay neighbours
    if (grid_.nodes() <= most_nodes_solved_exactly) {
      std::vector<Index> ranks(fastest_first_.size());
      std::vector<Index> lengths(static_cast<std::size_t>(grid_.rows));
      try_ordered_arrangements(ranks, lengths, 0);
    } else {
      // Fast nodes fill the first rows, or the first columns, or a corner.
      for (const auto& [down, across] : {std::pair(1.0, 1e-4), {1e-4, 1.0}, {1.0, 1.0}})
        improve({{}, decaying(grid_.rows, down), decaying(grid_.cols, across)});
    }
    return best_;
  }

 private:
  static std::vector<double> decaying(Index count, double rate) {
    std::vector<double> shares;
    for (const Index line : counting(count)) shares.push_back(1 / (1 + rate * static_cast<double>(line)));
    return shares;
  }

  /// Some best arrangement has speeds that fall along every row and column.
  void try_ordered_arrangements(std::vector<Index>& ranks, std::vector<Index>& lengths, Index placed) {
    if (placed == grid_.nodes()) try_arrangement(ranks);
    for (Index row = 0; row < grid_.rows; ++row) {
      if (lengths[row] == (row == 0 ? grid_.cols : lengths[row - 1])) continue;
      ranks[row * grid_.cols + lengths[row]++] = fastest_first_[placed];
      try_ordered_arrangements(ranks, lengths, placed + 1);
      --lengths[row];
    }
  }

  /// Gives the fastest nodes the largest shares and finds new shares, for as long as that gains.
  void improve(Plane plane) {
    for (double before = -1; plane.speed > before * gain;) {
      before = plane.speed;
      std::vector<double> loads;
      for (const double row : plane.rows) {
        for (const double col : plane.cols) loads.push_back(row * col);
      }
      std::vector<Index> ranks(loads.size());
      Index next = 0;
      for (const Index place : descending(loads)) ranks[place] = fastest_first_[next++];
      plane = try_arrangement(ranks);
    }
  }

  /// At an optimum, the nodes that never wait join all the rows and columns. So it comes from some order of
  /// giving each line the most that those before it allow.
  Plane try_arrangement(const std::vector<Index>& ranks) {
    Plane best;
    if (best_.speed * gain >= perfect_) return best;
    std::vector<Index> order = counting(grid_.rows + grid_.cols);
    const auto try_order = [&] {
      Plane plane = shares_in_order(ranks, order);
      const bool as_good = plane.speed * gain >= best.speed;
      if (plane.speed > best.speed) best = std::move(plane);
      return as_good;
    };
    std::swap(order[1], order[grid_.rows]);
    try_order();
    if (grid_.nodes() <= most_nodes_solved_exactly) {
      std::sort(order.begin(), order.end());
      do try_order();
      while (best.speed * gain < perfect_ && std::next_permutation(order.begin() + 1, order.end()));
    } else {
      std::minstd_rand random;
      for (Index effort = 0; effort < effort_per_arrangement && best.speed * gain < perfect_;
           effort += grid_.nodes()) {
        Index& first = order[random() % order.size()];
        Index& second = order[random() % order.size()];
        std::swap(first, second);
        if (!try_order()) std::swap(first, second);
      }
    }
    best.ranks = ranks;
    if (best.speed > best_.speed * gain) best_ = best;
    return best;
  }

  /// Lines count the rows and then the columns. One that nothing limits yet waits for its turn to come again.
  Plane shares_in_order(const std::vector<Index>& ranks, const std::vector<Index>& order) const {
    Plane plane{{},
                std::vector<double>(static_cast<std::size_t>(grid_.rows)),
                std::vector<double>(static_cast<std::size_t>(grid_.cols))};
    const auto share_of = [&](Index line) -> double& {
      return line < grid_.rows ? plane.rows[line] : plane.cols[line - grid_.rows];
    };
    share_of(order[0]) = 1;
    for (int pass = 0; pass < 2; ++pass) {
      for (const Index line : order) {
        if (share_of(line) > 0) continue;
        const bool is_row = line < grid_.rows;
        const std::vector<double>& crossing = is_row ? plane.cols : plane.rows;
        double busiest = 0;
        for (Index other = 0; other < std::ssize(crossing); ++other) {
          const Index place = is_row ? line * grid_.cols + other : other * grid_.cols + line - grid_.rows;
          busiest = std::max(busiest, crossing[other] / speeds_[ranks[place]]);
        }
        if (busiest > 0) share_of(line) = 1 / busiest;
      }
    }
    plane.speed = sum(plane.rows) * sum(plane.cols);
    return plane;
  }

  std::span<const double> speeds_;
  GridShape grid_;
  std::vector<Index> fastest_first_;
  double perfect_;
  Plane best_;
};

}  // namespace

Balance balance(std::span<const double> speeds, const GridShape& grid, Index layers) {
  // The nodes at one place of every layer count as one node, whose speed is that place's share.
  const Plane stack = PlaneSolver(speeds, {layers, grid.nodes()}).solve();
  const Plane plane = PlaneSolver(stack.cols, grid).solve();
  Balance result{{}, {plane.rows, plane.cols, stack.rows}, plane.speed * sum(stack.rows)};
  for (Index layer = 0; layer < layers; ++layer) {
    for (const Index place : plane.ranks) result.ranks.push_back(stack.ranks[layer * grid.nodes() + place]);
  }
  for (std::vector<double>& shares : result.shares) {
    const double total = sum(shares);
    for (double& share : shares) share /= total;
  }
  return result;
}

}  // namespace weft
