#include "distribution/machine_prices.hpp"

#include "model/update_cost.hpp"

namespace weft {

constexpr Index laggards_of_each_kind = 5;

MachinePrices::MachinePrices(const Machine& machine, const TransferCosts& transfers, const Task& task,
                             const Distribution& distribution)
    : machine_(machine),
      transfers_(transfers),
      dtype_(task.dtype),
      largest_(distribution.largest_share(task.shape)) {
  std::vector<Laggard> kinds;
  std::vector<ByRole<double>> at_ports(static_cast<std::size_t>(machine.dram_ports()));
  const auto elements = [](const Shape& shape, Role role) {
    return real(shape[sides_of(role).rows]) * real(shape[sides_of(role).cols]);
  };
  for (Index number = 0; number < distribution.nodes(); ++number) {
    const Index rank = distribution.rank_of(number);
    const Laggard node{distribution.share_of(number, task.shape), machine.speed_of(rank)};
    if (std::find(kinds.begin(), kinds.end(), node) == kinds.end()) kinds.push_back(node);
    if (node.share.multiply_adds() > 0 || number == 0) least_speed_ = std::min(least_speed_, node.speed);
    for (const Role role : roles) {
      const double part = elements(node.share, role) / std::max(elements(largest_, role), 1.0);
      mean_part_[role] += part / real(distribution.nodes());
      double& at_port = at_ports[machine.dram_port_of(rank)][role];
      at_port += part / real(transfers.nodes_per_port());
      port_part_[role] = std::max(port_part_[role], at_port);
    }
  }
  if (!machine.has_unequal_nodes()) {
    laggards_ = {{largest_, least_speed_}};
    return;
  }
  // Those with the most to multiply for their speed, and those with the most to pack.
  for (const auto load : {&Shape::multiply_adds, &Shape::elements}) {
    const auto end = kinds.begin() + std::min(std::ssize(kinds), laggards_of_each_kind);
    std::partial_sort(kinds.begin(), end, kinds.end(), [&](const Laggard& x, const Laggard& y) {
      return (x.share.*load)() / x.speed > (y.share.*load)() / y.speed;
    });
    laggards_.insert(laggards_.end(), kinds.begin(), end);
    kinds.erase(kinds.begin(), end);
  }
}

Price MachinePrices::of_move(const Schedule& schedule, const Move& move) const {
  const Index bytes = move.elements * dtype_.bytes();
  const double call = real(machine_.dma.call_cycles) / least_speed_;
  if (move.stage == Stage::fetch || move.stage == Stage::store) {
    if (schedule.is_placed(move.role) || bytes == 0) return {};
    const double mean_bytes = real(bytes) * mean_part_[move.role];
    const TransferCost cost = transfers_.dram(real(bytes));
    return {.core = call,
            .engine = cost.cycles,
            .port = transfers_.port_cycles(real(bytes) * port_part_[move.role]),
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
