#include "sim/sim_grid.hpp"

#include <cmath>

namespace weft::sim {

void SimGrid::wait(const Pending& pending) {
  const Cycles began = now();
  dma_.wait_for(pending.ticket);
  if (now() == began) return;
  account(began, pending.waiting == Activity::wait_for_dram ? &CoreTime::dram_stall : &CoreTime::network);
  session_.note(rank_, {pending.waiting, began, now()});
  stall(machine().dma.wake_cycles, &CoreTime::synchronisation);
}

void SimGrid::stall(Cycles cycles, double CoreTime::*kind) {
  if (cycles <= 0) return;
  const Cycles began = now();
  sc_core::wait(duration(cycles));
  account(began, kind);
}

/// All the node's cores have done one thing since `began`.
void SimGrid::account(Cycles began, double CoreTime::*kind) {
  CoreTime time;
  time.*kind = static_cast<double>((now() - began) * machine().cores_per_node);
  account(began, time);
}

void SimGrid::account(Cycles began, const CoreTime& time) {
  spent_.time.add(time);
  if (session_.observations != nullptr) session_.observations->timeline.add(rank_, began, now(), time);
}

Cost SimGrid::cost_of(const UpdateWork& work, const std::function<Cost()>& measure) {
  for (const auto& [known, cost] : session_.updates) {
    if (known == work) return cost;
  }
  Cost arrival;
  if (machine().local.is_cache()) {
    // It must hold what it does between updates: the last one's data, and then the panels that came since.
    measure();
    const Index pair_bytes = session_.held.panels / (session_.plan.lookahead + 1);
    session_.meter.receive({session_.held.c_tile, session_.held.panels - pair_bytes});
    session_.meter.cost() = {};
    session_.meter.receive({session_.held.c_tile + session_.held.panels - pair_bytes, pair_bytes});
    arrival = std::exchange(session_.meter.cost(), {});
  }
  arrival.add(measure());
  return session_.updates.emplace_back(work, arrival).second;
}

void SimGrid::charge(Cost cost) {
  const Cycles began = now();
  const double moved_before = dma_.memory().traffic_bytes();
  // A cache's misses take their turn on the network and at DRAM, like any other transfer.
  const auto missed = static_cast<Index>(std::exchange(cost.traffic.dram, 0));
  const Pending misses{missed > 0 ? dma_.start_dram(tlm::TLM_READ_COMMAND, missed, {}) : 0,
                       Activity::wait_for_dram};
  sc_core::wait(duration(static_cast<Cycles>(std::ceil(cost.cycles))));
  account(began, std::exchange(cost.time, {}));
  spent_.add(cost);

  // The cores share the local memory's bandwidth with the transfers that went on meanwhile.
  const double moved = cost.traffic.local + dma_.memory().traffic_bytes() - moved_before;
  stall(static_cast<Cycles>(moved / machine().local.bytes_per_cycle) - (now() - began),
        &CoreTime::local_stall);
  session_.note(rank_, {Activity::update, began, now()});
  wait(misses);
}

NestPlan SimGrid::native_plan(const Shape& shape, Index kc) const {
  PlanRequest request;
  request.kc = kc;
  return choose_packed_nest(shape, request, session_.native_kernel, 1);
}

}  // namespace weft::sim
