// Drives the fabric with random one-packet messages, as network simulators are driven.
#pragma once

#include <cstdint>

#include "model/machine.hpp"

namespace weft::sim {

enum class Pattern { uniform, transpose, tornado };

struct SyntheticLoad {
  Pattern pattern = Pattern::uniform;
  double flits_per_node_cycle = 0;  ///< a flit is what a link carries in a cycle
  Index packet_flits = 1;
  std::uint64_t seed = 1;
  Index packets = 200'000;
};

struct SyntheticResult {
  double latency_cycles = 0;  ///< mean, from creation to the tail's arrival
  double accepted = 0;        ///< flits for each node and cycle
  double mean_hops = 0;
  double flit_hops = 0;  ///< simulated in all
};

/// Each node creates a packet in each cycle with one probability, and its queue has no end. The first tenth
/// of the run only warms the network up. `transpose` needs a square grid.
SyntheticResult run_synthetic(const Machine& machine, const SyntheticLoad& load);

}  // namespace weft::sim
