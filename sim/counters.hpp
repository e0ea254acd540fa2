// What a simulation counts.
#pragma once

#include "model/bounds.hpp"
#include "model/channel.hpp"

namespace weft::sim {

/// Core cycles, summed over cores. What they leave of cycles × cores is idle time.
struct CoreTime {
  double compute = 0;
  double pack = 0;
  double local_stall = 0;      ///< waiting for the local memory
  double dram_stall = 0;       ///< waiting for DRAM
  double network = 0;          ///< waiting for a collective
  double synchronisation = 0;  ///< in the start, forks, joins and calls to the DMA engine

  double memory() const { return local_stall + dram_stall; }
  double total() const { return compute + pack + memory() + network + synchronisation; }

  void add(const CoreTime& other, double times = 1) {
    compute += times * other.compute;
    pack += times * other.pack;
    local_stall += times * other.local_stall;
    dram_stall += times * other.dram_stall;
    network += times * other.network;
    synchronisation += times * other.synchronisation;
  }
};

/// What some of a node's program costs.
struct Cost {
  double cycles = 0;
  CoreTime time;
  Traffic traffic;  ///< `dram` is what a local memory that is a cache fetched and wrote back
  double tasks = 0;
  double tile_calls = 0;
  double tile_cycles = 0;  ///< stalls included

  void add(const Cost& other, double times = 1) {
    cycles += times * other.cycles;
    time.add(other.time, times);
    traffic.add(other.traffic, times);
    tasks += times * other.tasks;
    tile_calls += times * other.tile_calls;
    tile_cycles += times * other.tile_cycles;
  }
};

/// The cycles for which the busiest of each kind of resource was busy.
struct Busiest {
  Cycles link = 0;
  Cycles dram_port = 0;
  Cycles dma = 0;
};

struct Counters {
  Cycles cycles = 0;
  CoreTime time;
  Traffic traffic;
  Busiest busiest;
  double micro_kernel_cycles = 0;  ///< of a mean call, stalls included
};

}  // namespace weft::sim
