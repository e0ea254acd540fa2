#include "sim/timed_node.hpp"

#include <stdexcept>
#include <utility>

namespace weft::sim {
namespace {

// A window evens out the luck of conflicts, and of trips that share cache lines, over so many accesses and
// trips.
constexpr Index window_effort = 100'000;
constexpr Index window_trips = 16;
// To bound the host's time, two long trips will do, and a loop that hardly misses is not followed for ever.
constexpr Index ample_effort = 2'000'000;
constexpr Index most_effort = 30'000'000;

/// What `run` adds to the meter, which is left as it was.
Cost cost_of(Meter& meter, const std::function<void()>& run) {
  const Cost before = std::exchange(meter.cost(), {});
  run();
  return std::exchange(meter.cost(), before);
}

/// Runs trips until the caches hold nothing from before the loop, then a window of them. Those up to the last
/// are charged like the window's. The caches end as they would have: full of this loop's data.
void sample(Meter& meter, Index count, const std::function<void(Index)>& run) {
  Index trip = 0;
  const auto run_until = [&](double turnovers, Index effort, Index trips, Index fewest_trips) {
    const double turned = meter.turnovers() + turnovers;
    const Index began = meter.effort();
    for (Index done = 0; trip < count - 1; ++done) {
      const Index spent = meter.effort() - began;
      const bool representative = (spent >= effort && done >= trips) || spent >= ample_effort;
      if (done >= fewest_trips && ((meter.turnovers() >= turned && representative) || spent >= most_effort))
        return;
      run(trip++);
    }
  };
  run_until(1, 0, 1, 1);
  const Index first = trip;
  const Index effort_before = meter.effort();
  const Cost window = cost_of(meter, [&] { run_until(2, window_effort, window_trips, 2); });
  const double windows_left = real(count - 1 - trip) / real(std::max<Index>(trip - first, 1));
  const bool worth_skipping =
      windows_left * real(meter.effort() - effort_before) > real(2 * ample_effort) || windows_left > 3;
  meter.cost().add(window, worth_skipping ? 1 + windows_left : 1);
  while (!worth_skipping && trip < count - 1) run(trip++);
  if (count > 0) run(count - 1);
}

/// `all` is the workers' costs added up.
Cost joined(const Machine& machine, Cost all, double slowest, Index trips, Index workers, Index cores) {
  const double busy = std::max(slowest, all.traffic.local / machine.local.bytes_per_cycle);
  all.time.local_stall += (busy - slowest) * real(workers);
  all.tasks += real(trips);
  all.cycles = machine.orchestrator.fork_cycles(workers, busy, all.tasks, all.cycles);
  all.time.synchronisation += (all.cycles - busy) * real(cores);
  return all;
}

}  // namespace

Cost TimedNode::measure(const std::function<void(TimedNode)>& body) const {
  return cost_of(*meter_, [&] {
    body(*this);
    meter_->flush_l1();
  });
}

void TimedNode::loop(Index extent, Index step, bool fork, const Body& body) const {
  const Index trips = ceil_div(extent, step);
  const auto run_trips = [&](TimedNode node, Range run) {
    sample(*meter_, run.size,
           [&](Index trip) { body(node, trip_at((run.begin + trip) * step, step, extent)); });
  };
  fork&& cores_ > 1 && trips > 1 ? fork_join(trips, run_trips) : run_trips(*this, {0, trips});
}

/// Each core takes a run of neighbouring trips, and starts it with a cold L1. If there are cores to spare,
/// each trip gets a team of them for the forks inside it.
void TimedNode::fork_join(Index trips, const Body& run_trips) const {
  meter_->flush_l1();
  const Index workers = std::min(cores_, trips);
  const Index each = trips / workers;
  const Index with_one_more = trips % workers;
  double slowest = 0;
  const auto run_core = [&](Index core) {
    TimedNode worker = *this;
    worker.copies_ = std::max(copies_, cores_);
    worker.cores_ = cores_ / workers;
    worker.core_ += core * worker.cores_;
    const Range own{core * each + std::min(core, with_one_more), each + (core < with_one_more ? 1 : 0)};
    const Cost cost = worker.measure([&](TimedNode node) { run_trips(node, own); });
    slowest = std::max(slowest, cost.cycles);
    meter_->cost().add(cost);
  };
  const Cost all = cost_of(*meter_, [&] {
    sample(*meter_, with_one_more, run_core);
    sample(*meter_, workers - with_one_more, [&](Index core) { run_core(with_one_more + core); });
  });
  meter_->cost().add(joined(meter_->machine(), all, slowest, trips, workers, cores_));
}

Index TimedNode::take(Index elements) {
  const Index bytes = buffer_bytes(elements, meter_->element_bytes());
  const Index address = std::exchange(used_bytes_, used_bytes_ + copies_ * bytes) + core_ * bytes;
  const LayerSpec& local = meter_->machine().local;
  if (used_bytes_ > local.bytes && !local.is_cache())
    throw std::logic_error("the plan overflows a node's local memory");
  return address;
}

}  // namespace weft::sim
