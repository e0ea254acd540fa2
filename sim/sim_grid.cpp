#include "sim/sim_grid.hpp"

#include <cmath>

namespace weft::sim {

void SimGrid::wait(const Pending& pending) {
  const Cycles began = now();
  dma_.wait_for(pending.ticket);
  if (now() > began) {
    account(began, pending.waiting == Activity::wait_for_dram ? &CoreTime::dram_stall : &CoreTime::network);
    session_.note(rank_, {pending.waiting, began, now()});
    run_for(machine().dma.wake_cycles);
  }
  if (pending.sum.entries > 0) charge(cost_of(pending.sum), Activity::sum);
}

/// An operand that is placed in the node is used where it lies: only the host copies it.
SimGrid::Pending SimGrid::move_piece(tlm::tlm_command command, Role role, Index elements,
                                     std::function<void(Index)> copy) {
  if (session_.is_placed[role]) {
    if (copy) copy(rank_);
    return {0, Activity::wait_for_dram};
  }
  if (elements > 0) call_dma();
  return {dma_.start_dram(command, elements * session_.dtype.bytes(), std::move(copy)),
          Activity::wait_for_dram};
}

void SimGrid::run_for(Cycles own_cycles) {
  stall(static_cast<Cycles>(std::ceil(real(own_cycles) / speed())), &CoreTime::synchronisation);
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
    const Footprint& held = session_.held;
    const Schedule& schedule = *session_.schedule;
    const Index a_bytes = schedule.stay(Role::a) == 1 ? held.a / schedule.slots(Role::a) : 0;
    const Index pair_bytes = a_bytes + (schedule.stay(Role::b) == 1 ? held.b / schedule.slots(Role::b) : 0);
    session_.meter.receive({held.c, held.a + held.b - pair_bytes});
    session_.meter.cost() = {};
    session_.meter.receive({held.blocks() - pair_bytes, pair_bytes});
    arrival = std::exchange(session_.meter.cost(), {});
  }
  arrival.add(measure());
  return session_.updates.emplace_back(work, arrival).second;
}

Cost SimGrid::cost_of(const std::optional<JobKind>& kind, Range arrived,
                      const std::function<Cost()>& measure) {
  if (kind && session_.jobs.contains(*kind)) return session_.jobs[*kind];
  // A local cache holds the node's buffers, as far as they fit, and has just been sent the job's data.
  if (session_.meter.effort() == 0) session_.meter.receive({0, session_.held.blocks()});
  session_.meter.cost() = {};
  session_.meter.receive(arrived);
  Cost cost = std::exchange(session_.meter.cost(), {});
  cost.add(measure());
  if (kind) session_.jobs[*kind] = cost;
  return cost;
}

/// The cores share the entries out. The terms lie one after another, past the packed blocks.
Cost SimGrid::cost_of(const SumWork& work) {
  for (const auto& [known, cost] : session_.sums) {
    if (known == work) return cost;
  }
  const Index inbox = session_.held.blocks() + session_.held.packing;
  const auto add_terms = [&](TimedNode core, Range part) {
    core.loop(work.terms, 1, false, [&](TimedNode same, Range term) {
      const Region total{0, part.begin, part.size, 1};
      same.perform(ScaleWork{true, total, {inbox, term.begin * work.entries + part.begin, part.size, 1}},
                   [] {});
    });
  };
  // A local cache holds the terms, which have just arrived, and what they are added to.
  session_.meter.receive({0, work.entries * session_.dtype.bytes()});
  session_.meter.receive({inbox, work.terms * work.entries * session_.dtype.bytes()});
  session_.meter.cost() = {};
  const Cost cost = node().measure([&](TimedNode team) {
    team.loop(work.entries, ceil_div(work.entries, team.cores()), true, add_terms);
  });
  return session_.sums.emplace_back(work, cost).second;
}

/// `cost` is in the node's own cycles.
void SimGrid::charge(Cost cost, Activity activity) {
  const Cycles began = now();
  const double moved_before = dma_.memory().traffic_bytes();
  // A cache's misses take their turn on the network and at DRAM, like any other transfer.
  const auto missed = static_cast<Index>(std::exchange(cost.traffic.dram, 0));
  const Pending misses{missed > 0 ? dma_.start_dram(tlm::TLM_READ_COMMAND, missed, {}) : 0,
                       Activity::wait_for_dram};
  sc_core::wait(duration(static_cast<Cycles>(std::ceil(cost.cycles / speed()))));
  CoreTime time;
  time.add(std::exchange(cost.time, {}), 1 / speed());
  account(began, time);
  spent_.add(cost);

  // The cores share the local memory's bandwidth with the transfers that went on meanwhile.
  const double moved = cost.traffic.local + dma_.memory().traffic_bytes() - moved_before;
  stall(static_cast<Cycles>(moved / machine().local.bytes_per_cycle / speed()) - (now() - began),
        &CoreTime::local_stall);
  session_.note(rank_, {activity, began, now()});
  wait(misses);
}

NestPlan SimGrid::native_plan(const Shape& shape, Index kc) const {
  PlanRequest request;
  request.kc = kc;
  return choose_packed_nest(shape, request, session_.native_kernel, 1);
}

}  // namespace weft::sim
