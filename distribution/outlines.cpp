#include "distribution/outlines.hpp"

#include <cmath>

#include "model/error.hpp"
#include "model/plan_text.hpp"

namespace weft {
namespace {

constexpr double clear_gain = 1.005;

std::vector<Index> divisors_of(Index number) {
  std::vector<Index> divisors;
  for (Index small = 1; small * small <= number; ++small) {
    if (number % small != 0) continue;
    divisors.push_back(small);
    if (small * small < number) divisors.push_back(number / small);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors;
}

/// `own` first if it has that many nodes, and then the squarest.
std::vector<GridShape> shapes_of(Index nodes, const GridShape& own) {
  std::vector<GridShape> shapes;
  for (const Index rows : divisors_of(nodes)) shapes.push_back({rows, nodes / rows});
  const auto oddness = [&](const GridShape& shape) { return shape == own ? 0 : shape.rows + shape.cols; };
  std::stable_sort(shapes.begin(), shapes.end(),
                   [&](const GridShape& x, const GridShape& y) { return oddness(x) < oddness(y); });
  return shapes;
}

void check_layers(Index nodes, const PlanRequest& request) {
  const Index layers = request.layers.value_or(1);
  if (layers > 1 && request.algorithm.value_or(Algorithm::layered) != Algorithm::layered) {
    throw InputError("--algorithm {} has one layer; use --algorithm 3d, or leave layers out of --plan",
                     to_text(*request.algorithm));
  }
  const Index named = layers * request.grid.value_or(GridShape{}).nodes();
  const bool layers_may_follow =
      !request.layers && (request.algorithm ? request.algorithm == Algorithm::layered : !request.kc);
  if (nodes % named != 0 || (request.grid && named != nodes && !layers_may_follow)) {
    throw InputError(
        "--plan {}layers={} does not use up the {} node(s); rows x columns x layers must equal that",
        request.grid ? fmt::format("grid={},", to_text(*request.grid)) : "", layers, nodes);
  }
}

}  // namespace

std::vector<Outline> outlines_for(const GridShape& nodes, bool keeps_shape, const PlanRequest& request) {
  check_layers(nodes.nodes(), request);
  // A tile is a part of a share of one grid, so it means the nodes' own unless another is named.
  const bool own_shape = keeps_shape || request.tile_m || request.tile_n;
  const std::optional<Index> layers = request.grid ? nodes.nodes() / request.grid->nodes() : request.layers;
  std::optional<Algorithm> named = request.algorithm;
  if (!named && layers > 1) named = Algorithm::layered;
  if (!named && request.kc) named = Algorithm::c;  // which keeps the order of summation

  std::vector<Outline> outlines;
  const auto add = [&](Algorithm algorithm, Index count) {
    for (const GridShape& shape : shapes_of(nodes.nodes() / count, nodes)) {
      if (request.grid ? shape == request.grid : !own_shape || count > 1 || shape == nodes)
        outlines.push_back({algorithm, shape, count});
    }
  };
  for (const Algorithm algorithm : {Algorithm::c, Algorithm::a, Algorithm::b}) {
    if (named.value_or(algorithm) == algorithm) add(algorithm, 1);
  }
  if (named ? named != Algorithm::layered : own_shape) return outlines;
  for (const Index count : divisors_of(nodes.nodes())) {
    if (layers ? count == layers && named : count > 1 || (named && nodes.nodes() == 1))
      add(Algorithm::layered, count);
  }
  return outlines;
}

Index kc_within_panel(Index wanted, Index k, const PlanRequest& request) {
  if (request.kc || request.panel.value_or(k) >= k) return wanted;
  const std::vector<Index> divisors = divisors_of(*request.panel);
  const auto distance = [&](Index kc) { return std::abs(std::log(real(kc) / real(wanted))); };
  return *std::min_element(divisors.begin(), divisors.end(),
                           [&](Index x, Index y) { return distance(x) < distance(y); });
}

void check_grid_request(const PlanRequest& request, Index k) {
  if (request.pack || request.form || request.transposed || request.buffered || request.split ||
      request.edge) {
    throw InputError(
        "--plan pack, form, transposed, split, buffered and edge are for 'weft run' without --grid or "
        "mpirun; leave "
        "them out");
  }
  // That would change the order of summation.
  if (request.panel && request.kc && *request.panel % *request.kc != 0 && *request.panel < k) {
    throw InputError("--plan panel={} is not a multiple of kc={}; use panel={}", *request.panel, *request.kc,
                     round_up(*request.panel, *request.kc));
  }
}

Choice ranked(Choice candidates) {
  const auto refused = std::stable_partition(candidates.begin(), candidates.end(),
                                             [](const Candidate& one) { return one.refusal.empty(); });
  if (refused == candidates.begin()) throw InputError("{}", refused->refusal);
  const auto cheaper = [](const Candidate& x, const Candidate& y) {
    return x.estimate.score < y.estimate.score;
  };
  const double least = std::min_element(candidates.begin(), refused, cheaper)->estimate.score;
  const auto merit = [&](const Candidate& one) {
    return std::pair(one.estimate.score > least * clear_gain, one.estimate.traffic.noc);
  };
  const auto best =
      std::min_element(candidates.begin(), refused,
                       [&](const Candidate& x, const Candidate& y) { return merit(x) < merit(y); });
  std::rotate(candidates.begin(), best, best + 1);
  std::stable_sort(candidates.begin() + 1, refused, cheaper);
  return candidates;
}

}  // namespace weft
