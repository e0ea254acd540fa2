// The description of a co-processor. docs/machines.md explains each field.
#pragma once

#include <string>

#include "model/dtype.hpp"
#include "model/index.hpp"

namespace weft {

struct GridShape {
  Index rows = 1;
  Index cols = 1;

  constexpr Index nodes() const { return rows * cols; }
  constexpr bool operator==(const GridShape&) const = default;
};

struct CoreSpec {
  Index vector_bytes = 0;
  Index fma_units = 0;
  Index fma_latency_cycles = 0;
  Index issue_width = 0;
  Index load_ports = 0;
  Index registers = 0;
};

struct CacheSpec {
  Index bytes = 0;
  Index ways = 0;
  Index line_bytes = 0;
};

struct LocalMemorySpec {
  Index bytes = 0;
  Index ways = 0;
  Index latency_cycles = 0;
  double bytes_per_cycle = 0;
};

struct OrchestratorSpec {
  Index launch_cycles = 0;
  Index join_cycles = 0;
};

struct DmaSpec {
  Index call_cycles = 0;
  Index wake_cycles = 0;
  double bytes_per_cycle = 0;
};

enum class Topology { torus, mesh };

struct NetworkSpec {
  Topology topology = Topology::torus;
  double link_bytes_per_cycle = 0;
  Index hop_cycles = 0;
  Index packet_bytes = 0;
  Index header_bytes = 0;
};

struct DramSpec {
  Index bytes = 0;
  Index channels = 0;
  Index latency_cycles = 0;
  double bytes_per_cycle = 0;  ///< of all channels together
};

struct EnergySpec {
  double flop_pj = 0;
  double l1_pj_per_byte = 0;
  double local_pj_per_byte = 0;
  double noc_pj_per_byte = 0;
  double dram_pj_per_byte = 0;
  double static_mw_per_core = 0;
};

struct Machine {
  std::string name;
  double clock_mhz = 0;
  GridShape grid;
  Index cores_per_node = 0;
  CoreSpec core;
  OrchestratorSpec orchestrator;
  CacheSpec l1;
  LocalMemorySpec local;
  DmaSpec dma;
  NetworkSpec noc;
  DramSpec dram;
  EnergySpec energy;

  Index cores() const { return grid.nodes() * cores_per_node; }

  // A DRAM port holds the shares of a run of nodes, and hangs on the router of the first. It is one channel,
  // or several if there are more channels than nodes.
  Index dram_ports() const { return std::min(dram.channels, grid.nodes()); }
  Index dram_port_of(Index node) const { return node * dram_ports() / grid.nodes(); }
  Index router_of_dram_port(Index port) const { return ceil_div(port * grid.nodes(), dram_ports()); }

  double seconds(double cycles) const { return cycles / (clock_mhz * 1e6); }

  double peak_gflops(const Dtype& dtype) const {
    const auto bytes_per_cycle = static_cast<double>(cores() * core.fma_units * core.vector_bytes);
    return 2 * bytes_per_cycle / static_cast<double>(dtype.real_bytes) * clock_mhz / 1e3;
  }
};

}  // namespace weft
