// What each node did when, in a bounded amount of memory.
#pragma once

#include <vector>

#include "model/index.hpp"
#include "sim/counters.hpp"

namespace weft::sim {

enum class Activity {
  update,
  sum,
  wait_for_dram,
  wait_for_collective,
  fetch,
  store,
  all_gather,
  all_to_all,
  reduce_scatter
};

struct Span {
  Activity activity;
  Cycles begin;
  Cycles end;
};

/// The whole run is kept in bins, which merge in pairs as it grows. Its start is also kept span by span.
class Timeline {
 public:
  static constexpr Index max_bins = 128;
  static constexpr Index max_spans = 60'000;  ///< of all nodes together

  struct Track {
    std::vector<CoreTime> bins = std::vector<CoreTime>(max_bins);
    std::vector<Span> spans;
  };

  explicit Timeline(Index nodes) : tracks_(static_cast<std::size_t>(nodes)) {}

  /// Spreads `time` evenly from `begin` to `end`.
  void add(Index node, Cycles begin, Cycles end, const CoreTime& time);
  void add(Index node, const Span& span);

  Cycles bin_cycles() const { return bin_cycles_; }
  const std::vector<Track>& tracks() const { return tracks_; }

 private:
  std::vector<Track> tracks_;
  Cycles bin_cycles_ = 1;
};

/// More than the counters say, for a report or a trace.
struct Observations {
  explicit Observations(Index nodes) : timeline(nodes) {}

  Timeline timeline;
  std::vector<CoreTime> node_times;
  std::vector<Cycles> link_busy_cycles;  ///< as `Fabric::busy_cycles` gives them
};

}  // namespace weft::sim
