#include "tune/host_tuner.hpp"

#include "model/error.hpp"
#include "model/profile.hpp"

namespace weft::tune {
namespace {

constexpr double least_gain = 1.01;
constexpr Index longest_block = Profile::longest_block / 2;  // rounding to tiles may add to it

/// So many pairs of runs, of which the challenger may lose so many.
struct Match {
  int pairs;
  int losses;
};
constexpr Match heat{7, 1};
constexpr Match final_match{21, 3};  // luck alone wins it less than once in a thousand

/// The two of a pair run one after the other, so that both meet the same neighbours. Returns the median gain,
/// and whether the challenger has won.
std::pair<double, bool> play(const Match& match, const PlanRequest& holder, const PlanRequest& challenger,
                             const HostTrials& trials, const std::function<bool()>& go_on) {
  std::vector<double> gains;
  int losses = 0;
  while (std::ssize(gains) < match.pairs && losses <= match.losses && go_on()) {
    const bool holder_first = gains.size() % 2 == 0;
    const double first = trials.time(holder_first ? holder : challenger);
    const double second = trials.time(holder_first ? challenger : holder);
    losses += gains.emplace_back(holder_first ? first / second : second / first) <= 1 ? 1 : 0;
  }
  if (gains.empty()) return {0, false};
  std::sort(gains.begin(), gains.end());
  const double median = gains[(gains.size() - 1) / 2];
  return {median, std::ssize(gains) == match.pairs && losses <= match.losses && median >= least_gain};
}

using Change = std::function<void(PlanRequest&)>;

/// Each changes one choice that is not fixed.
std::vector<Change> changes_of(const PlanRequest& fixed, const Shape& shape, const KernelTraits& kernel) {
  std::vector<Change> changes;
  const auto scale = [&](std::optional<Index> PlanRequest::*size, std::optional<Index> PlanRequest::*tile,
                         Index extent) {
    for (const double factor : {0.5, 0.75, 1.5, 2.5}) {
      if (fixed.*size) return;
      changes.emplace_back([=](PlanRequest& plan) {
        const auto limit =
            std::clamp<Index>(static_cast<Index>(factor * real(*(plan.*size))), 1, longest_block);
        plan.*size = even_step(extent, limit, tile != nullptr ? *(plan.*tile) : 1);
      });
    }
  };
  scale(&PlanRequest::kc, nullptr, shape.k);
  scale(&PlanRequest::mc, &PlanRequest::mr, shape.m);
  scale(&PlanRequest::nc, &PlanRequest::nr, shape.n);
  for (Index vectors = 1; vectors <= kernel.max_vectors; ++vectors) {
    changes.emplace_back([=](PlanRequest& plan) {
      plan.mr = fixed.mr.value_or(vectors * kernel.lanes);
      plan.nr = fixed.nr.value_or(even_step(shape.n, kernel.max_cols[vectors]));
      plan.mc = fixed.mc.value_or(whole_units(*plan.mc, *plan.mr));
      plan.nc = fixed.nc.value_or(round_up(*plan.nc, *plan.nr));
    });
  }
  if (!fixed.order)
    changes.emplace_back(
        [](PlanRequest& plan) { plan.order = plan.order == Order::n ? Order::m : Order::n; });
  for (const auto operand : {&Packing::a, &Packing::b}) {
    if (!fixed.pack)
      changes.emplace_back([=](PlanRequest& plan) { (*plan.pack).*operand = !((*plan.pack).*operand); });
  }
  return changes;
}

}  // namespace

HostTuning tune_host(const NestPlan& start, const PlanRequest& fixed, const Shape& shape,
                     const KernelTraits& kernel, const HostTrials& trials) {
  HostTuning result;
  PlanRequest& best = result.best;
  const auto limited = [](Index size) { return std::min(size, longest_block); };
  best = {.mr = fixed.mr.value_or(limited(start.block.mr)),
          .nr = fixed.nr.value_or(limited(start.block.nr)),
          .kc = fixed.kc.value_or(limited(start.block.kc)),
          .mc = fixed.mc.value_or(limited(start.block.mc)),
          .nc = fixed.nc.value_or(limited(start.block.nc)),
          .order = start.order,
          .pack = start.pack};
  std::vector<PlanRequest> tried{best};
  const std::vector<Change> changes = changes_of(fixed, shape, kernel);
  for (bool gained = true; gained && trials.go_on();) {
    gained = false;
    for (const Change& change : changes) {
      PlanRequest challenger = best;
      change(challenger);
      if (!trials.go_on() || std::find(tried.begin(), tried.end(), challenger) != tried.end()) continue;
      tried.push_back(challenger);
      try {
        if (!play(heat, best, challenger, trials, trials.go_on).second) continue;
      } catch (const InputError&) {
        continue;  // the operands' layout rules it out
      }
      best = challenger;
      gained = true;
    }
  }
  result.plans = std::ssize(tried);
  // The heats chose the luckiest of many, so only fresh runs count.
  std::tie(result.gain, result.is_confirmed) = play(final_match, {}, best, trials, trials.may_confirm);
  return result;
}

}  // namespace weft::tune
