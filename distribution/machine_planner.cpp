// The search for a simulated machine's cheapest plan.
#include <deque>
#include <map>

#include "distribution/outlines.hpp"
#include "distribution/refinement.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

constexpr std::size_t refined_outlines = 3;  // of each algorithm
constexpr Index explored_outlines = 8;
constexpr double hopeless = 1.08;  // times the best outline's score

void check(const Machine& machine, const Task& task, const PlanRequest& request) {
  check_grid_request(request, task.shape.k);
  if (request.collective == Collective::multicast && !machine.noc.multicast) {
    throw InputError("--plan collective=multicast needs a network that has it; add --set noc.multicast=true");
  }
  const double bytes = task.shape.elements() * real(task.dtype.bytes());
  if (bytes > real(machine.dram.bytes)) {
    throw InputError(
        "A, B and C of {}x{}x{} in {} take {}, but dram.size is {}; shrink the product or raise dram.size "
        "with --set",
        task.shape.m, task.shape.n, task.shape.k, task.dtype.name, format_bytes(bytes),
        format_bytes(real(machine.dram.bytes)));
  }
}

bool is_better(const Refinement* x, const Refinement* y) {
  return x->best().estimate.score < y->best().estimate.score;
}

/// Every outline, and each algorithm's best few refined.
std::deque<Refinement> refine(const Question& question) {
  const auto& [machine, task, request, objective, margin, transfers] = question;
  check(machine, task, request);
  std::map<std::pair<Index, Index>, Balance> balances;  // by rows and columns
  std::deque<Refinement> all;
  std::map<Algorithm, std::vector<Refinement*>> feasible;
  for (const Outline& outline : outlines_for(machine.grid, false, request)) {
    std::optional<Balance> shares;
    if (machine.has_unequal_nodes() && request.weighted.value_or(true)) {
      Balance& known = balances[{outline.grid.rows, outline.grid.cols}];
      if (known.ranks.empty()) known = balance(machine.speeds, outline.grid, outline.layers);
      shares = known;
    }
    Refinement& added = all.emplace_back(
        question, outline, distribute_elementally(outline, task, request.placement, std::move(shares)));
    if (added.best().refusal.empty()) feasible[outline.algorithm].push_back(&added);
  }
  for (auto& [algorithm, outlines] : feasible) {
    std::stable_sort(outlines.begin(), outlines.end(), is_better);
    outlines.resize(std::min(outlines.size(), refined_outlines));
    for (Refinement* outline : outlines) outline->descend();
  }
  return all;
}

}  // namespace

Choice plan_for_machine(const Machine& machine, const Task& task, const PlanRequest& request,
                        Objective objective) {
  const Question question{machine, task, request, objective};
  Choice candidates;
  for (const Refinement& outline : refine(question)) candidates.push_back(outline.best());
  return ranked(std::move(candidates));
}

Choice explore(const Machine& machine, const Task& task, const PlanRequest& request, Objective objective,
               Index plans, const std::function<bool()>& go_on) {
  const Question question{machine, task, request, objective, 1.03};
  std::deque<Refinement> all = refine(question);
  std::vector<Refinement*> hopeful;
  for (Refinement& outline : all) {
    if (outline.best().refusal.empty()) hopeful.push_back(&outline);
  }
  // Half of the effort goes to many outlines, and half to the best of them.
  for (const Index count : {explored_outlines, explored_outlines / 4}) {
    std::stable_sort(hopeful.begin(), hopeful.end(), is_better);
    hopeful.resize(static_cast<std::size_t>(std::min(std::ssize(hopeful), count)));
    while (!hopeful.empty() &&
           hopeful.back()->best().estimate.score > hopeless * hopeful.front()->best().estimate.score)
      hopeful.pop_back();
    for (Refinement* outline : hopeful) outline->wander(plans / 2 / std::ssize(hopeful), go_on);
  }
  Choice candidates;
  for (const Refinement& outline : all) {
    outline.add_visited(candidates);
    if (!outline.best().refusal.empty()) candidates.push_back(outline.best());
  }
  candidates = ranked(std::move(candidates));
  std::erase_if(candidates, [](const Candidate& one) { return !one.refusal.empty(); });
  return candidates;
}

}  // namespace weft
