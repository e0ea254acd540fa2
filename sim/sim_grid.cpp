#include "sim/sim_grid.hpp"

#include <cmath>

namespace weft::sim {

void SimGrid::wait(const Pending& pending) {
  const Cycles began = now();
  dma_.wait_for(pending.ticket);
  if (now() == began) return;
  time_.*pending.waiting += static_cast<double>((now() - began) * machine().cores_per_node);
  stall(machine().dma.wake_cycles, &CoreTime::synchronisation);
}

void SimGrid::stall(Cycles cycles, double CoreTime::*kind) {
  time_.*kind += static_cast<double>(cycles * machine().cores_per_node);
  sc_core::wait(duration(cycles));
}

const Stretch* SimGrid::known_cost(const UpdateWork& work) const {
  for (const auto& [known, cost] : session_.updates) {
    if (known == work) return &cost;
  }
  return nullptr;
}

const Stretch* SimGrid::remember(const UpdateWork& work, Stretch cost) {
  cost.settle();
  return &session_.updates.emplace_back(work, std::move(cost)).second;
}

Cycles SimGrid::charge(const Stretch& cost) {
  time_.add(cost.time());
  traffic_.add(cost.traffic());
  return static_cast<Cycles>(std::ceil(cost.cycles()));
}

NestPlan SimGrid::native_plan(const Shape& shape, Index kc) const {
  PlanRequest request;
  request.kc = kc;
  return choose_packed_nest(shape, request, session_.native_kernel, 1);
}

}  // namespace weft::sim
