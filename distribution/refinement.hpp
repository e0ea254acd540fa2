// The search, by the closed-form model, for one outline's best plan on a machine.
#pragma once

#include <map>

#include "distribution/alternatives.hpp"
#include "distribution/machine_prices.hpp"

namespace weft {

/// What every outline's search is about. It must outlive them.
struct Question {
  const Machine& machine;
  const Task& task;
  const PlanRequest& request;
  Objective objective = Objective::time;
  double margin = 1;  ///< a plan that is surely this many times slower than the best is not costed in full
  TransferCosts transfers{machine};
};

class Refinement {
 public:
  /// Looks far enough to tell the outlines apart.
  Refinement(const Question& question, const Outline& outline, Distribution distribution);

  const Candidate& best() const { return best_; }

  /// Changes one choice at a time, for as long as that gains.
  void descend(bool fine = false);

  /// Makes a few random changes to the best plan and descends from there, until `plans` more have been
  /// costed.
  void wander(Index plans, const std::function<bool()>& go_on);

  /// Every plan costed in full so far.
  void add_visited(Choice& all) const;

 private:
  struct Point {
    Draft draft;
    double score = std::numeric_limits<double>::infinity();
  };

  /// Shrinks the draft to fit, and costs it. Its score is infinite if it cannot fit.
  Point visit(Draft draft, Aspect changed);
  bool improve(Point& point, Aspect aspect, bool fine);
  void descend_from(Point point, bool fine);

  const Question& question_;
  Candidate best_;
  MachineFit fit_;
  MachinePrices prices_;
  Point best_point_;
  std::map<PlanNumbers, std::pair<Plan, Estimate>> visited_;
};

}  // namespace weft
