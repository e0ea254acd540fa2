#include "distribution/machine_prices.hpp"

#include "model/update_cost.hpp"

namespace weft {

MachinePrices::MachinePrices(const Machine& machine, const TransferCosts& transfers, const Task& task,
                             const Distribution& distribution)
    : machine_(machine),
      transfers_(transfers),
      dtype_(task.dtype),
      largest_(distribution.largest_share(task.shape)) {
  for (const Dimension axis : dimensions)
    mean_share_[axis] = real(task.shape[axis]) /
                        real(distribution.work[axis].map.parts() * std::max<Index>(largest_[axis], 1));
  least_speed_ = machine.speed_of(0);
  laggards_ = {{largest_, least_speed_}};
  if (!machine.has_unequal_nodes()) return;
  // The one with the most to multiply for its speed, and the one with the most to pack.
  laggards_.assign(2, {});
  const auto multiplying = [](const Laggard& node) { return node.share.multiply_adds() / node.speed; };
  const auto packing = [](const Laggard& node) { return node.share.elements() / node.speed; };
  for (Index number = 0; number < distribution.nodes(); ++number) {
    const Laggard node{distribution.share_of(number, task.shape),
                       machine.speed_of(distribution.rank_of(number))};
    if (multiplying(node) > multiplying(laggards_[0])) laggards_[0] = node;
    if (packing(node) > packing(laggards_[1])) laggards_[1] = node;
    least_speed_ = std::min(least_speed_, node.speed);
  }
}

Price MachinePrices::of_move(const Schedule& schedule, const Move& move) const {
  const Index bytes = move.elements * dtype_.bytes();
  const double call = real(machine_.dma.call_cycles) / least_speed_;
  if (move.stage == Stage::fetch || move.stage == Stage::store) {
    if (schedule.is_placed(move.role) || bytes == 0) return {};
    const Sides sides = sides_of(move.role);
    const double mean_bytes = real(bytes) * mean_share_[sides.rows] * mean_share_[sides.cols];
    const TransferCost cost = transfers_.dram(real(bytes));
    return {.core = call,
            .engine = cost.cycles,
            .port = transfers_.port_cycles(mean_bytes),
            .latency = transfers_.dram_latency(),
            .traffic = {.local = mean_bytes, .noc = cost.link_bytes, .dram = mean_bytes}};
  }
  const auto [size, stride] = move.peers;
  const TransferCost cost = move.stage == Stage::all_gather
                                ? transfers_.all_gather(*schedule.plan().collective, size, stride, bytes)
                                : transfers_.all_to_all(size, stride, bytes);
  Price price{.core = call,
              .engine = cost.cycles,
              .traffic = {.local = 2 * real((size - 1) * bytes), .noc = cost.link_bytes}};
  if (move.stage == Stage::reduce_scatter) {
    const NodeCost sum =
        sum_cost(machine_, dtype_, {move.elements, schedule.group(Role::c).size - (move.adds_to_c ? 0 : 1)});
    price.finish = sum.cycles / least_speed_;
    price.traffic.add({.l1 = sum.l1_bytes, .local = sum.local_bytes});
  }
  return price;
}

Price MachinePrices::of_update(const Schedule& schedule, const UpdateWork& work) const {
  const Pieces pieces{schedule.senders(Role::a).map.parts(), schedule.senders(Role::b).map.parts()};
  Price slowest;
  for (const Laggard& node : laggards_) {
    UpdateWork own = work;
    for (const Dimension axis : dimensions) {
      if (schedule.work(axis).map.is_weighted())
        own.shape[axis] = ceil_div(work.shape[axis] * node.share[axis], std::max<Index>(largest_[axis], 1));
    }
    const NodeCost cost = update_cost(machine_, dtype_, schedule.plan().nest, own, pieces);
    if (cost.cycles / node.speed > slowest.core)
      slowest = {.core = cost.cycles / node.speed,
                 .traffic = {.l1 = cost.l1_bytes, .local = cost.local_bytes}};
  }
  return slowest;
}

}  // namespace weft
