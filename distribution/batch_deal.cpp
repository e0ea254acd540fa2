#include "distribution/batch_deal.hpp"

#include <cmath>

#include "model/error.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

constexpr Index rounds_held = 2;  // so that one travels while the other is multiplied
constexpr Index least_rounds =
    8;  // so that the first fetch and the last store, which nothing hides, are short

std::vector<Range> runs_of(const Machine& machine, Index count, bool weighted) {
  const double total = weighted ? machine.total_speed() : real(machine.grid.nodes());
  std::vector<Range> runs;
  double reached = 0;
  for (Index rank = 0; rank < machine.grid.nodes(); ++rank) {
    const Index begin = runs.empty() ? 0 : runs.back().end();
    reached += weighted ? machine.speed_of(rank) : 1;
    runs.push_back({begin, std::llround(real(count) * reached / total) - begin});
  }
  return runs;
}

/// A machine of one worker, with its share of the memories.
Machine one_worker(Machine machine, Worker worker) {
  const Index sharers = worker == Worker::core ? std::exchange(machine.cores_per_node, 1) : 1;
  machine.dram.bytes_per_cycle /= real(machine.grid.nodes() * sharers);
  machine.dram.channels = 1;
  machine.dram.positions.clear();
  machine.grid = {};
  machine.speeds.clear();
  return machine;
}

/// Returns whether whole problems fit, for every core at once.
bool fit_rounds(BatchDeal& deal, const Machine& machine, const Task& task, Index most) {
  const auto [m, n, k] = task.shape;
  const Index bytes = task.dtype.bytes();
  const Index cores = machine.cores_per_node;
  const Index packing = cores * packing_bytes(deal.choice.front().plan.nest, task.shape, 1, bytes);
  const double room = real(machine.local.bytes - packing - 3 * buffer_alignment);
  const auto fitting =
      static_cast<Index>(room / (rounds_held * std::max(task.shape.elements(), 1.0) * real(bytes)));
  if (fitting < std::min(cores, most) || task.shape.multiply_adds() == 0) return false;
  deal.round = std::min(most, whole_units(std::min(fitting, most / least_rounds), cores));
  const auto held = [&](Index entries) { return buffer_bytes(rounds_held * deal.round * entries, bytes); };
  deal.held = {held(m * n), held(m * k), held(n * k), packing};
  return true;
}

}  // namespace

std::vector<NodeLoad> BatchDeal::loads(const Shape& shape) const {
  std::vector<NodeLoad> all(problems.size());
  std::ranges::transform(problems, all.begin(),
                         [&](Range own) { return NodeLoad{real(own.size) * shape.multiply_adds()}; });
  return all;
}

BatchDeal deal_batch(const Machine& machine, const Task& task, Index count, const PlanRequest& request,
                     std::optional<Worker> asked) {
  if (request.placement != Placement{})
    throw InputError("a batch starts and ends in DRAM; leave --place out");
  if (const double bytes = real(count) * task.shape.elements() * real(task.dtype.bytes());
      bytes > real(machine.dram.bytes)) {
    throw InputError(
        "{} problems take {}, but dram.size is {}; shrink the batch or raise dram.size with --set", count,
        format_bytes(bytes), format_bytes(real(machine.dram.bytes)));
  }
  const std::vector<Range> runs = runs_of(machine, count, request.weighted.value_or(true));
  const Index most = std::ranges::max(runs, {}, &Range::size).size;
  const auto deal_to = [&](Worker worker) {
    BatchDeal deal{worker, plan_for_machine(one_worker(machine, worker), task, request), runs, 0, {}};
    Candidate& best = deal.choice.front();
    best.plan.weighted = machine.has_unequal_nodes() && request.weighted.value_or(true);
    best.estimate.cycles *= real(ceil_div(most, worker == Worker::core ? machine.cores_per_node : 1));
    return deal;
  };
  if (asked == Worker::node) return deal_to(Worker::node);
  BatchDeal to_cores = deal_to(Worker::core);
  const bool fits = fit_rounds(to_cores, machine, task, most);
  if (asked && !fits) {
    throw InputError(
        "--deal cores needs room for two problems a core in local.size, which is {}; use --deal nodes",
        format_bytes(real(machine.local.bytes)));
  }
  if (asked) return to_cores;
  BatchDeal to_nodes = deal_to(Worker::node);
  return fits && to_cores.choice.front().estimate.cycles <= to_nodes.choice.front().estimate.cycles
             ? to_cores
             : to_nodes;
}

}  // namespace weft
