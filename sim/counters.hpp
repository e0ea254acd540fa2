// What a simulation counts.
#pragma once

#include <cstdint>

namespace weft::sim {

using Cycles = std::int64_t;

/// Core cycles, summed over cores. What they leave of cycles × cores is idle time.
struct CoreTime {
  double compute = 0;
  double pack = 0;
  double memory = 0;           ///< stalled on an L1 miss, or waiting for DRAM
  double network = 0;          ///< waiting for an all-gather
  double synchronisation = 0;  ///< in forks, joins and calls to the DMA engine

  double total() const { return compute + pack + memory + network + synchronisation; }

  void add(const CoreTime& other, double times = 1) {
    compute += times * other.compute;
    pack += times * other.pack;
    memory += times * other.memory;
    network += times * other.network;
    synchronisation += times * other.synchronisation;
  }
};

/// Bytes read from and written to each layer. `noc` is payload, summed over the links crossed.
struct Traffic {
  double l1 = 0;
  double local = 0;
  double noc = 0;
  double dram = 0;

  void add(const Traffic& other, double times = 1) {
    l1 += times * other.l1;
    local += times * other.local;
    noc += times * other.noc;
    dram += times * other.dram;
  }
};

struct Counters {
  Cycles cycles = 0;
  CoreTime time;
  Traffic traffic;
};

}  // namespace weft::sim
