#include "sim/stretch.hpp"

namespace weft::sim {

Stretch::Stretch(const Machine& machine, const CoreCost& cost, double CoreTime::*kind)
    : machine_(&machine), cycles_(cost.cycles) {
  time_.*kind = cost.cycles;
  traffic_.l1 = cost.l1_bytes;
}

void Stretch::touch(const Region& region, Index element_bytes, bool written) {
  const auto bytes = static_cast<double>(region.elements * element_bytes);
  uses_.push_back({region.buffer, region.offset, bytes, bytes, written ? bytes : 0});
}

double Stretch::footprint() const {
  double bytes = 0;
  for (const Use& use : uses_) bytes += use.bytes;
  return bytes;
}

/// Under LRU, a set that is offered one line too many loses them all. Every set is, one way past capacity.
double Stretch::share_kept(double distance_bytes) const {
  const auto capacity = static_cast<double>(machine_->l1.bytes);
  return std::clamp(1 - (distance_bytes - capacity) * static_cast<double>(machine_->l1.ways) / capacity, 0.0,
                    1.0);
}

void Stretch::append(const Stretch& next, Index count) {
  if (count <= 0) return;
  const auto times = static_cast<double>(count);
  cycles_ += times * next.cycles_;
  time_.add(next.time_, times);
  traffic_.add(next.traffic_, times);
  const double kept = share_kept(std::max(last_footprint_, next.footprint()));
  last_footprint_ = next.footprint();
  for (const Use& use : next.uses_) {
    auto known =
        std::find_if(uses_.begin(), uses_.end(), [&](const Use& u) { return u.buffer == use.buffer; });
    if (known == uses_.end()) known = uses_.insert(known, {use.buffer, use.offset, 0, 0, 0});
    const double shared = known->offset == use.offset ? std::min(known->bytes, use.bytes) : 0;
    known->bytes += times * (use.bytes - shared);
    known->fetched += times * (use.fetched - kept * shared);
    known->written_back +=
        times * (use.written_back - kept * std::min({shared, use.written_back, known->written_back}));
  }
}

void Stretch::settle() {
  const LocalMemorySpec& local = machine_->local;
  for (const Use& use : uses_) {
    // The core stalls for each line that it fetches. A write-back costs it only the transfer.
    const double lines = use.fetched / static_cast<double>(machine_->l1.line_bytes);
    const double stall = lines * static_cast<double>(local.latency_cycles) +
                         (use.fetched + use.written_back) / local.bytes_per_cycle;
    cycles_ += stall;
    time_.memory += stall;
    traffic_.local += use.fetched + use.written_back;
  }
  uses_.clear();
}

Stretch Stretch::in_sequence(const Trips& trips) {
  Stretch all(*trips.first.machine_);
  all.append(trips.first);
  all.append(trips.second, trips.count - 2);
  if (trips.count > 1) all.append(trips.last);
  return all;
}

Stretch Stretch::forked(const Trips& trips, Index cores) {
  const Machine& machine = *trips.first.machine_;
  const Index workers = std::min(cores, trips.count);
  Stretch all(machine);
  double slowest = 0;
  const auto add_workers = [&](Index how_many, Index tasks, const Stretch& final_task) {
    if (how_many == 0) return;
    Stretch worker = tasks == 1 ? final_task : in_sequence({tasks, trips.first, trips.second, final_task});
    worker.settle();
    slowest = std::max(slowest, worker.cycles_);
    all.append(worker, how_many);
  };
  // Each core takes a run of neighbouring trips, and starts it with a cold L1.
  const Index tasks = trips.count / workers;
  const Index with_one_more = trips.count % workers;
  add_workers(with_one_more, tasks + 1, trips.second);
  add_workers(workers - with_one_more - 1, tasks, tasks == 1 ? trips.first : trips.second);
  add_workers(1, tasks, trips.last);

  const double busy = std::max(slowest, all.traffic_.local / machine.local.bytes_per_cycle);
  all.time_.memory += (busy - slowest) * static_cast<double>(workers);

  // The orchestrator launches one task at a time: it delays the start, and may fall behind for good.
  const auto launch = static_cast<double>(machine.orchestrator.launch_cycles);
  const double one_task = all.cycles_ / static_cast<double>(trips.count);
  all.cycles_ = std::max(launch * static_cast<double>(workers) + busy,
                         launch * static_cast<double>(trips.count) + one_task) +
                static_cast<double>(machine.orchestrator.join_cycles);
  all.time_.synchronisation += (all.cycles_ - busy) * static_cast<double>(cores);
  return all;
}

}  // namespace weft::sim
