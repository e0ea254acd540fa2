// Charges one core for its steps: their instructions, and their accesses' way through L1 and the local
// memory.
#pragma once

#include <array>
#include <optional>

#include "model/core_cost.hpp"
#include "sim/counters.hpp"
#include "sim/lru_cache.hpp"

namespace weft::sim {

class Meter {
 public:
  /// A miss in a local memory that is a cache stalls for `dram_round_trip` cycles.
  Meter(const Machine& machine, const Dtype& dtype, double dram_round_trip);

  const Machine& machine() const { return machine_; }
  Index element_bytes() const { return dtype_.bytes(); }

  void charge(const TileWork& work);
  void charge(const PackWork& work);
  void charge(const ScaleWork& work);
  void charge(const SweepWork& work);
  void charge(const SegmentWork& work);

  /// Writes L1 back and empties it, as a core does around a fork: L1s are not kept coherent.
  void flush_l1();

  /// The DMA engine writes these bytes of the local memory. No core waits for it.
  void receive(Range bytes);

  Cost& cost() { return cost_; }

  /// The part of the core that set the pace of its longest call of a kernel.
  std::string_view kernel_limit() const { return longest_call_.limit; }

  /// How many times its own size the outermost cache has fetched. With no cache, every step starts afresh.
  double turnovers() const { return turnovers_; }

  /// About how many accesses have been followed, as a measure of the host's time.
  Index effort() const { return effort_; }

 private:
  template <class Work, class Accesses>
  CoreCost charge_step(const Work& work, double CoreTime::*kind, Accesses&& accesses);
  template <class Work, class Accesses>
  void charge_call(const Work& work, Accesses&& accesses);

  Range column(const Region& region, Index col) const;
  void touch(const Region& region, bool write);
  void touch_bytes(Range bytes, bool write);
  void touch_l1(Range bytes, bool write);
  void touch_local(Range bytes, bool write);
  void stall(double cycles, double CoreTime::*kind);
  void feed_scratchpad(const TileWork& work);

  const Machine& machine_;
  Dtype dtype_;
  double dram_round_trip_;
  std::optional<LruCache> l1_;
  std::optional<LruCache> local_;
  std::array<Region, 2> resident_{};  // the micro-panels in a scratchpad L1
  bool primed_ = false;               // its DMA has had a step in which to fetch the next one's operands
  Cost cost_;
  CoreCost longest_call_;
  double turnovers_ = 0;
  Index effort_ = 0;
};

}  // namespace weft::sim
