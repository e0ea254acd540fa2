#include "distribution/refinement.hpp"

#include <cmath>
#include <random>

namespace weft {
namespace {

constexpr double worthwhile = 1.001;  // a smaller gain is within the model's error

}  // namespace

Refinement::Refinement(const Question& question, const Outline& outline, Distribution distribution)
    : question_(question),
      best_{{}, std::make_shared<const Distribution>(std::move(distribution))},
      fit_(question.machine, question.task, question.request, outline, *best_.distribution),
      prices_(question.machine, question.transfers, question.task, *best_.distribution) {
  Draft draft = fit_.first_draft();
  if (!fit_.force(draft)) best_.refusal = fit_.refusal(draft);
  best_.plan = fit_.plan_of(draft);
  if (!best_.refusal.empty()) return;
  Point point = visit(draft, Aspect::lookahead);
  for (const Aspect aspect :
       {Aspect::tile, step_along(sides_of(stationary(outline.algorithm)).other), Aspect::collective})
    improve(point, aspect, false);
}

Refinement::Point Refinement::visit(Draft draft, Aspect changed) {
  if (!fit_.shrink(draft, changed <= Aspect::k_step ? std::optional(Dimension(changed)) : std::nullopt))
    return {draft};
  const Plan plan = fit_.plan_of(draft);
  const auto [known, is_new] = visited_.try_emplace(numbers_of(plan));
  Estimate& cost = known->second.second;
  if (is_new) {
    const Task& task = question_.task;
    const double hopeless = question_.objective == Objective::time ? best_point_.score * question_.margin
                                                                   : std::numeric_limits<double>::infinity();
    known->second = {plan,
                     estimate({*best_.distribution, plan, task.shape}, task.reads_c, prices_, hopeless)};
    Traffic all;
    all.add(cost.traffic, real(question_.machine.grid.nodes()));
    cost.score =
        score_of(question_.objective, question_.machine, task.dtype.flops(task.shape), cost.cycles, all);
  }
  if (cost.score * worthwhile < best_point_.score) {
    best_point_ = {draft, cost.score};
    best_.plan = plan;
    best_.estimate = cost;
  }
  return {draft, cost.score};
}

bool Refinement::improve(Point& point, Aspect aspect, bool fine) {
  const double before = point.score;
  for (const Draft& draft : alternatives(fit_, point.draft, aspect, fine)) {
    if (const Point other = visit(draft, aspect); other.score * worthwhile < point.score) point = other;
  }
  return point.score < before;
}

void Refinement::descend_from(Point point, bool fine) {
  for (bool gained = true; gained;) {
    gained = false;
    for (const Aspect aspect : aspects) gained = improve(point, aspect, fine) || gained;
  }
}

void Refinement::descend(bool fine) { descend_from(best_point_, fine); }

void Refinement::wander(Index plans, const std::function<bool()>& go_on) {
  std::minstd_rand random(static_cast<std::uint32_t>(visited_.size()));
  const Index enough = std::ssize(visited_) + plans;
  // A small space runs out of new plans.
  for (int idle = 0; std::ssize(visited_) < enough && idle < 40 && go_on();) {
    const std::size_t before = visited_.size();
    Point point = best_point_;
    for (int changes = 0, tries = 0; changes < 4 && tries < 40; ++tries) {
      const Aspect aspect = aspects[random() % aspects.size()];
      const std::vector<Draft> drafts = alternatives(fit_, point.draft, aspect, random() % 3 == 0);
      const Point other = drafts.empty() ? point : visit(drafts[random() % drafts.size()], aspect);
      if (std::isinf(other.score) || other.score == point.score) continue;
      point = other;
      ++changes;
    }
    descend_from(point, false);
    idle = visited_.size() == before ? idle + 1 : 0;
  }
  descend(true);
}

void Refinement::add_visited(Choice& all) const {
  for (const auto& [numbers, costed] : visited_)
    if (!costed.second.is_only_a_bound) all.push_back({costed.first, best_.distribution, costed.second});
}

}  // namespace weft
