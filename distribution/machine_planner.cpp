// The search for a simulated machine's cheapest plan.
#include <deque>
#include <map>

#include "distribution/machine_fit.hpp"
#include "distribution/machine_prices.hpp"
#include "distribution/outlines.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

constexpr double worthwhile = 1.002;         // a smaller gain is within the model's error
constexpr std::size_t refined_outlines = 3;  // of each algorithm

/// One outline's best plan so far.
class Refinement {
 public:
  Refinement(const Machine& machine, const TransferCosts& transfers, const Task& task,
             const PlanRequest& request, const Outline& outline, Distribution distribution)
      : machine_(machine),
        task_(task),
        best_{{}, std::make_shared<const Distribution>(std::move(distribution))},
        fit_(machine, task, request, outline, *best_.distribution),
        prices_(machine, transfers, task, *best_.distribution),
        draft_(fit_.first_draft()) {
    if (!fit_.force(draft_)) best_.refusal = fit_.refusal(draft_);
    best_.plan = fit_.plan_of(draft_);
    if (!best_.refusal.empty()) return;
    best_.estimate = estimate(best_.schedule(task.shape), task.reads_c, prices_);
    // Enough to tell the outlines apart.
    const Dimension streamed = sides_of(stationary(outline.algorithm)).other;
    while (try_trips(streamed, 2 * trips(streamed)) || try_trips(streamed, trips(streamed) / 2)) {
    }
    try_collectives();
  }

  const Candidate& best() const { return best_; }

  /// Changes one choice at a time, for as long as that gains.
  void descend() {
    for (double before = -1; before != best_.estimate.cycles;) {
      before = best_.estimate.cycles;
      for (const Dimension axis : dimensions) try_steps(axis);
      for (const Index lookahead : {0, 1, 2}) try_change([&](Draft& draft) { draft.lookahead = lookahead; });
      try_collectives();
      try_loops();
    }
  }

 private:
  Index trips(Dimension axis) const { return ceil_div(fit_.share()[axis], draft_.step[axis]); }

  template <class Change>
  bool try_change(Change&& change, std::optional<Dimension> kept = {}) {
    Draft draft = draft_;
    change(draft);
    if (fit_.plan_of(draft) == best_.plan || !fit_.shrink(draft, kept)) return false;
    const Plan plan = fit_.plan_of(draft);
    if (std::find(tried_.begin(), tried_.end(), plan) != tried_.end()) return false;
    tried_.push_back(plan);
    Estimate cost = estimate({*best_.distribution, plan, task_.shape}, task_.reads_c, prices_);
    if (cost.cycles * worthwhile >= best_.estimate.cycles) return false;
    draft_ = draft;
    best_.plan = plan;
    best_.estimate = std::move(cost);
    return true;
  }

  bool try_step(Dimension axis, Index step) {
    return try_change(
        [&](Draft& draft) { draft.step[axis] = std::clamp<Index>(step, 1, fit_.share()[axis]); }, axis);
  }

  bool try_trips(Dimension axis, Index count) {
    return count > 0 && try_step(axis, fit_.step_for(draft_, axis, count));
  }

  void try_steps(Dimension axis) {
    const Index now = trips(axis);
    for (const Index count : {Index{1}, now / 2, now - std::max<Index>(now / 4, 1),
                              now + std::max<Index>(now / 3, 1), 2 * now, 4 * now})
      try_trips(axis, count);
    // A whole number of register tiles for each core, or of the deepest kc blocks.
    const Index unit = axis == k_axis
                           ? draft_.deepest_kc
                           : machine_.cores_per_node * (axis == m_axis ? draft_.tile.mr : draft_.tile.nr);
    const Index step = draft_.step[axis];
    try_step(axis, round_up(step, unit));
    try_step(axis, whole_units(step, unit));
    // Smaller shares have smaller blocks, and those should be whole register tiles too.
    const IndexMap& map = best_.distribution->work[axis].map;
    if (!map.is_weighted() || axis == k_axis) return;
    Index least = fit_.share()[axis];
    for (Index part = 0; part < map.parts(); ++part)
      least = std::clamp<Index>(map.count(part, task_.shape[axis]), 1, least);
    const Index own = ceil_div(step * least, fit_.share()[axis]);
    for (const Index whole : {unit / machine_.cores_per_node, unit}) {
      for (const Index rounded : {round_up(own, whole), whole_units(own, whole)})
        try_step(axis, rounded * fit_.share()[axis] / least);
    }
  }

  void try_collectives() {
    for (const Collective collective : {Collective::ring, Collective::doubling, Collective::multicast}) {
      if (collective != Collective::multicast || machine_.noc.multicast)
        try_change([&](Draft& draft) { draft.collective = collective; });
    }
  }

  void try_loops() {
    for (const Order order : {Order::n, Order::m}) {
      try_change([&](Draft& draft) {
        draft.order = order;
        draft.forks.reset();
      });
    }
  }

  const Machine& machine_;
  const Task& task_;
  Candidate best_;
  MachineFit fit_;
  MachinePrices prices_;
  Draft draft_;
  std::vector<Plan> tried_;
};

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

}  // namespace

Choice plan_for_machine(const Machine& machine, const Task& task, const PlanRequest& request) {
  check(machine, task, request);
  const TransferCosts transfers(machine);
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
    Refinement& added =
        all.emplace_back(machine, transfers, task, request, outline,
                         distribute_elementally(outline, task, request.placement, std::move(shares)));
    if (added.best().refusal.empty()) feasible[outline.algorithm].push_back(&added);
  }
  for (auto& [algorithm, outlines] : feasible) {
    std::stable_sort(outlines.begin(), outlines.end(), [](const Refinement* x, const Refinement* y) {
      return x->best().estimate.cycles < y->best().estimate.cycles;
    });
    outlines.resize(std::min(outlines.size(), refined_outlines));
    for (Refinement* outline : outlines) outline->descend();
  }
  Choice candidates;
  for (const Refinement& outline : all) candidates.push_back(outline.best());
  return ranked(std::move(candidates));
}

}  // namespace weft
