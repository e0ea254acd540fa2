#include "tune/tuner.hpp"

#include <cmath>

#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "tune/judge.hpp"

namespace weft::tune {
namespace {

constexpr Index plans_to_cost = 12'000;
constexpr std::size_t plans_to_weigh = 3000;  // the model's best
constexpr Index most_simulations = 20;
constexpr Index plans_for_each_simulation = 30;  // so that a small space gets fewer
constexpr Index batch = 4;
constexpr double model_error = 0.02;  // about, in the logarithm of a plan's score

/// From 1 for equal plans towards 0. Close plans tend to share the model's error.
double likeness(const PlanNumbers& x, const PlanNumbers& y) {
  double distance = 0;
  for (std::size_t field = 0; field < x.size(); ++field) {
    if (x[field] != y[field])
      distance +=
          0.3 + std::min(std::abs(real(x[field] - y[field])) / real(std::max(x[field], y[field])), 0.5);
  }
  return 1 / (1 + distance * distance);
}

/// About how many plans the request leaves open: each free size up to its extent, and each free choice.
double size_of_space(const Machine& machine, const Shape& share, const PlanRequest& request) {
  double plans = 1;
  const auto choose = [&](bool is_fixed, Index choices) {
    plans *= is_fixed ? 1 : real(std::max<Index>(choices, 1));
  };
  const Shape step{request.tile_m.value_or(share.m), request.tile_n.value_or(share.n),
                   request.panel.value_or(share.k)};
  choose(request.mr.has_value(), std::min<Index>(step.m, 8));
  choose(request.nr.has_value(), std::min<Index>(step.n, 8));
  choose(request.kc.has_value(), step.k / 4);
  choose(request.mc.has_value(), step.m / request.mr.value_or(4));
  choose(request.nc.has_value(), step.n / request.nr.value_or(4));
  for (const Dimension axis : dimensions)
    choose(request.step(axis).has_value(), share[axis] / (axis == k_axis ? request.kc.value_or(4) : 4));
  choose(request.order.has_value(), 2);
  choose(request.forks.has_value() || machine.cores_per_node == 1, 8);
  choose(request.lookahead.has_value(), 3);
  return plans;
}

class Tuner {
 public:
  Tuner(const Machine& machine, const Task& task, const Effort& effort)
      : machine_(machine), task_(task), effort_(effort) {}

  Tuning run(const PlanRequest& request) {
    Choice usual = plan_for_machine(machine_, task_, request);
    settle_close_call(machine_, task_, usual, effort_.processes);
    result_.simulations = std::count_if(
        usual.begin(), usual.end(), [](const Candidate& one) { return one.simulated_cycles.has_value(); });
    const double space =
        size_of_space(machine_, usual.front().distribution->largest_share(task_.shape), request);
    allowed_ = static_cast<Index>(std::clamp(space / plans_for_each_simulation, 3.0, real(most_simulations)));
    result_.ranking = {usual.front()};
    judge_known(usual.front(), request);
    if (!result_.stopped)
      result_.ranking =
          explore(machine_, task_, request, effort_.objective, plans_to_cost, [&] { return go_on(); });

    result_.ranking.resize(std::min(result_.ranking.size(), plans_to_weigh));
    for (const Candidate& candidate : result_.ranking)
      hopes_.push_back({numbers_of(candidate.plan), std::log(candidate.estimate.score)});
    if (result_.standard) learn(*result_.standard);
    while ((result_.simulations < allowed_ || effort_.open_ended) && go_on()) {
      const Choice next =
          most_promising(effort_.open_ended ? std::max(batch, effort_.processes)
                                            : std::min(batch, allowed_ - result_.simulations));
      if (next.empty()) break;
      for (const std::optional<Judged>& judged : judge_all(next)) {
        if (judged) learn(*judged);
      }
    }
    return std::move(result_);
  }

 private:
  /// What is expected of a plan that the model has ranked.
  struct Hope {
    PlanNumbers numbers;
    double modelled;   // the logarithm of its score
    double error = 0;  // of the simulated plans, weighted by their likeness
    double weight = 0;
    double nearest = 0;  // the likeness of the closest that has been picked

    double at_best() const { return modelled + error / (weight + 0.05) - model_error * (1 - nearest); }
  };

  bool go_on() {
    result_.stopped =
        result_.stopped || !effort_.go_on(result_.best ? real(result_.simulations) / real(allowed_) : 0);
    return !result_.stopped;
  }

  std::vector<std::optional<Judged>> judge_all(const Choice& candidates) {
    std::vector<std::optional<Judged>> all(candidates.size());
    const auto note = [&](std::size_t index, const sim::Counters& counters) {
      ++result_.simulations;
      all[index] = {candidates[index], counters,
                    score_of(effort_.objective, machine_, task_.dtype.flops(task_.shape),
                             real(counters.cycles), counters.traffic)};
    };
    judge(machine_, task_, candidates, effort_.processes, note, [&] { return go_on(); });
    return all;
  }

  void judge_known(const Candidate& usual, const PlanRequest& request) {
    Choice known{usual};
    try {
      known.push_back(plan_for_machine(machine_, task_, baseline_request(machine_, request)).front());
    } catch (const InputError&) {
      // Then there is no baseline to compare with.
    }
    const auto judged = judge_all(known);
    result_.best = result_.standard = judged.front();
    if (judged.size() > 1) result_.baseline = judged.back();
  }

  void pick(const PlanNumbers& numbers) {
    for (Hope& hope : hopes_) hope.nearest = std::max(hope.nearest, likeness(hope.numbers, numbers));
  }

  void learn(const Judged& judged) {
    if (!result_.best || judged.score < result_.best->score) result_.best = judged;
    const PlanNumbers numbers = numbers_of(judged.candidate.plan);
    pick(numbers);
    const auto own =
        std::find_if(hopes_.begin(), hopes_.end(), [&](const Hope& hope) { return hope.numbers == numbers; });
    if (own == hopes_.end()) return;
    const double error = std::log(judged.score) - own->modelled;
    for (Hope& hope : hopes_) {
      const double weight = std::pow(likeness(hope.numbers, numbers), 2);
      hope.error += weight * error;
      hope.weight += weight;
    }
  }

  /// Those that the model, corrected by the simulations so far, might have placed best; and unlike each
  /// other.
  Choice most_promising(Index count) {
    Choice next;
    while (std::ssize(next) < count) {
      const auto best = std::min_element(hopes_.begin(), hopes_.end(), [](const Hope& x, const Hope& y) {
        return std::pair(x.nearest == 1, x.at_best()) < std::pair(y.nearest == 1, y.at_best());
      });
      if (best == hopes_.end() || best->nearest == 1) break;
      next.push_back(result_.ranking[static_cast<std::size_t>(best - hopes_.begin())]);
      pick(best->numbers);
    }
    return next;
  }

  const Machine& machine_;
  const Task& task_;
  const Effort& effort_;
  Index allowed_ = 1;
  std::vector<Hope> hopes_;
  Tuning result_;
};

}  // namespace

PlanRequest baseline_request(const Machine& machine, const PlanRequest& request) {
  PlanRequest baseline = parse_plan_request("mr=4,nr=4,kc=40,mc=130,nc=16", "order=m,forks=jr");
  baseline.grid = machine.grid;
  baseline.placement = request.placement;
  baseline.weighted = request.weighted;
  return baseline;
}

Tuning tune(const Machine& machine, const Task& task, const PlanRequest& request, const Effort& effort) {
  return Tuner(machine, task, effort).run(request);
}

}  // namespace weft::tune
