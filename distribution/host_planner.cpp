// Plans for grids of threads and of MPI ranks.
#include "distribution/outlines.hpp"
#include "gemm/native_nest.hpp"
#include "model/error.hpp"

namespace weft {
namespace {

// Rough costs, in cycles of one core. They only rank a few very different ways of doing one product. They do
// not follow the CPU, because ranks on different CPUs must all come to the same schedule.
constexpr Index vector_bytes = 64;
constexpr double fma_cycles = 0.5;  // for a vector
constexpr double copy_cycles_per_byte = 0.25;
constexpr double send_cycles_per_byte = 0.5;
constexpr double message_cycles = 4000;
constexpr double update_cycles = 1000;

constexpr Index cached_block_bytes = 512 << 10;  // a block this small is still in L2 when it is multiplied
constexpr Index least_side = 384;                // that repays packing the other operands again
constexpr Index least_side_of_resent = 4096;     // that repays sending one again

/// Sending all of it takes less time than weighing one plan against another.
bool is_tiny(const Task& task) {
  return task.shape.elements() * real(task.dtype.bytes()) * send_cycles_per_byte < 8 * message_cycles;
}

class HostPrices : public Prices {
 public:
  explicit HostPrices(const Dtype& dtype) : dtype_(dtype) {}

  Price of_move(const Schedule& schedule, const Move& move) const override {
    const double parcel = real(move.elements * dtype_.bytes());
    // Even a block that has one home is far from most of the nodes that use it or sum into it.
    const bool travels = move.stage == Stage::all_to_all || move.stage == Stage::reduce_scatter;
    const Index terms =
        move.stage == Stage::reduce_scatter ? schedule.work(k_axis).map.owners(schedule.shape().k) : 1;
    const double others = real(std::max({move.peers.size, terms, Index{travels ? 2 : 1}}) - 1);
    // A parcel is copied at both ends, and a node's own once. Adding it to C reads that too.
    const double copies = move.stage == Stage::all_gather       ? 0
                          : move.stage == Stage::reduce_scatter ? 2 + 3 * others
                                                                : 1 + 2 * others;
    return {.core = parcel * copies * copy_cycles_per_byte +
                    others * (message_cycles + parcel * send_cycles_per_byte),
            .traffic = {.noc = others * parcel}};
  }

  Price of_update(const Schedule& /*schedule*/, const UpdateWork& work) const override {
    const auto [m, n, k] = work.shape;
    const Index lanes = vector_bytes / dtype_.bytes();
    const double vectors = std::min(real(ceil_div(m, lanes)) * real(n), real(ceil_div(n, lanes)) * real(m));
    return {.core = update_cycles + vectors * real(k) * fma_cycles * real(dtype_.parts) +
                    work.shape.elements() * real(dtype_.bytes()) * copy_cycles_per_byte};
  }

 private:
  Dtype dtype_;
};

class HostFit {
 public:
  HostFit(const Hosts& hosts, const KernelTraits& kernel, const Task& task, const PlanRequest& request)
      : hosts_(hosts), kernel_(kernel), task_(task), request_(request) {
    check_grid_request(request, task.shape.k);
    if (request.collective) throw InputError("--plan collective routes a simulated network; leave it out");
  }

  Candidate candidate(const Outline& outline, Distribution distribution) const {
    Candidate result = fitted(outline, std::move(distribution));
    result.estimate = estimate(result.schedule(task_.shape), task_.reads_c, HostPrices(task_.dtype));
    return result;
  }

  /// Not costed.
  Candidate fitted(const Outline& outline, Distribution distribution) const {
    Candidate result{{.algorithm = outline.algorithm,
                      .grid = outline.grid,
                      .layers = outline.layers,
                      .nest = {},
                      .lookahead = request_.lookahead.value_or(1)},
                     std::make_shared<const Distribution>(std::move(distribution))};
    Plan& plan = result.plan;
    const Shape share = result.distribution->largest_share(task_.shape);
    for (const Dimension axis : dimensions)
      plan.step[axis] = std::max<Index>(std::min(request_.step(axis).value_or(max_extent), share[axis]), 1);
    if (!is_tiny(task_)) cut_for_the_cache(result.schedule(task_.shape), plan.step);
    if (!is_tiny(task_) && hosts_.are_ranks) cut_to_the_workspace(result);

    if (request_.kc)
      plan.step.k = plan.step.k < share.k ? whole_units(plan.step.k, *request_.kc)
                                          : round_up(plan.step.k, *request_.kc);
    PlanRequest fixed = request_;
    plan.step.k = *(fixed.panel = request_.panel.value_or(plan.step.k));
    // A rank updates its share of C where it lies, which may be far from the cache.
    plan.nest = choose_packed_nest(plan.step, request_, kernel_, hosts_.threads_per_node,
                                   hosts_.are_ranks ? share : plan.step);
    plan.nest.block.kc = kc_within_panel(plan.nest.block.kc, request_.panel ? task_.shape.k : share.k, fixed);
    return result;
  }

 private:
  /// Blocks that move are cut until they stay in cache, as far as that does not repeat other work too often.
  void cut_for_the_cache(const Schedule& uncut, Shape& step) const {
    const Index most = cached_block_bytes / kernel_.element_bytes;
    const auto is_large = [&](Role role) {
      return !uncut.is_in_place(role) && uncut.block_elements(role) > most;
    };
    Shape least{least_side, least_side, least_side};
    for (const Role role : roles) {
      if (is_large(role) && role != stationary(uncut.plan().algorithm))
        least[sides_of(role).other] = least_side_of_resent;
    }
    Shape limit = step;
    for (const Role role : roles) {
      if (!is_large(role)) continue;
      const Sides sides = sides_of(role);
      for (const auto& [axis, beside] : {std::pair(sides.rows, sides.cols), {sides.cols, sides.rows}})
        limit[axis] =
            std::min(limit[axis], std::max(least[axis], most / std::min(step[beside], least[beside])));
    }
    for (const Dimension axis : dimensions) {
      if (!request_.step(axis)) step[axis] = even_step(step[axis], limit[axis], 16);
    }
  }

  void cut_to_the_workspace(Candidate& candidate) const {
    Shape& step = candidate.plan.step;
    for (;;) {
      const Footprint held = candidate.schedule(task_.shape).footprint(1, kernel_.element_bytes);
      if (held.blocks() + held.messages <= max_workspace_bytes) return;
      const auto free = [&](Dimension axis) { return request_.step(axis) ? 1 : step[axis]; };
      const Dimension longest = *std::max_element(
          dimensions.begin(), dimensions.end(), [&](Dimension x, Dimension y) { return free(x) < free(y); });
      if (free(longest) == 1) return;
      step[longest] = round_up(step[longest] / 2, step[longest] > 64 ? 16 : 1);
    }
  }

  const Hosts& hosts_;
  const KernelTraits& kernel_;
  const Task& task_;
  const PlanRequest& request_;
};

/// The logical grid that a stationary operand's layout amounts to.
Outline outline_of(Algorithm algorithm, const Distribution& distribution) {
  const Sides sides = sides_of(stationary(algorithm));
  const auto parts = [&](Dimension axis) { return distribution.work[axis].map.parts(); };
  const GridShape grid{parts(sides.rows), parts(sides.cols)};
  return {algorithm, algorithm == Algorithm::b ? GridShape{grid.cols, grid.rows} : grid, parts(sides.other)};
}

}  // namespace

Choice plan_for_hosts(const Hosts& hosts, const KernelTraits& kernel, const Task& task,
                      const PlanRequest& request) {
  const HostFit fit(hosts, kernel, task, request);
  Choice candidates;
  for (const Outline& outline : outlines_for(hosts.grid, hosts.keeps_shape, request)) {
    Distribution distribution =
        distribute_elementally(outline, task, {hosts.are_ranks, hosts.are_ranks, hosts.are_ranks});
    distribution.in_place = hosts.are_ranks;
    candidates.push_back(fit.candidate(outline, std::move(distribution)));
  }
  return ranked(std::move(candidates));
}

Choice plan_for_layouts(const Hosts& hosts, const KernelTraits& kernel, const Task& task,
                        const ByRole<Layout>& homes, const PlanRequest& request) {
  const HostFit fit(hosts, kernel, task, request);
  Choice candidates;
  for (const Algorithm algorithm : {Algorithm::c, Algorithm::a, Algorithm::b}) {
    if (request.algorithm.value_or(request.kc ? Algorithm::c : algorithm) != algorithm || request.grid ||
        request.layers)
      continue;
    Distribution distribution = distribute_around(stationary(algorithm), homes, task.shape);
    const Outline outline = outline_of(algorithm, distribution);
    const bool alone = is_tiny(task);
    candidates.push_back(alone ? fit.fitted(outline, std::move(distribution))
                               : fit.candidate(outline, std::move(distribution)));
    if (alone) return candidates;
  }
  // Moving all three operands takes some messages from each rank, and planning for it takes time too.
  const auto is_quick = [&](const Candidate& one) {
    return one.estimate.cycles < 50 * message_cycles * real(hosts.grid.nodes());
  };
  if (std::any_of(candidates.begin(), candidates.end(), is_quick)) return ranked(std::move(candidates));
  for (const Outline& outline : outlines_for(hosts.grid, false, request)) {
    if (candidates.empty() || request.algorithm || stationary(outline.algorithm) == Role::c)
      candidates.push_back(fit.candidate(outline, distribute_afresh(outline, homes, task.shape)));
  }
  return ranked(std::move(candidates));
}

}  // namespace weft
