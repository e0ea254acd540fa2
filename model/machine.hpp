// The description of a co-processor. docs/machines.md explains each field.
#pragma once

#include <string>
#include <vector>

#include "model/dtype.hpp"
#include "model/index.hpp"

namespace weft {

struct GridShape {
  Index rows = 1;
  Index cols = 1;

  constexpr Index nodes() const { return rows * cols; }
  constexpr bool operator==(const GridShape&) const = default;
};

struct GridPosition {
  Index row = 0;
  Index col = 0;
};

struct CoreSpec {
  Index vector_bytes = 0;
  Index fma_units = 0;
  Index fma_latency_cycles = 0;
  Index issue_width = 0;
  Index load_ports = 0;
  Index registers = 0;

  // A matrix engine, if there is one, multiplies blocks of matrix_side³ in place of the FMA units.
  Index matrix_side = 0;
  double matrix_flops_per_cycle = 0;  ///< on 2-byte reals; wider ones take more passes
  Index matrix_issue_cycles = 0;

  bool has_matrix_engine() const { return matrix_side > 0; }

  double flops_per_cycle(const Dtype& dtype) const {
    const double bytes =
        has_matrix_engine() ? matrix_flops_per_cycle : static_cast<double>(fma_units * vector_bytes);
    return 2 * bytes / static_cast<double>(dtype.real_bytes);
  }
};

struct CacheSpec {
  Index bytes = 0;
  Index ways = 0;
  Index line_bytes = 0;
};

enum class MemoryKind { cache, scratchpad };

/// A layer of a node's memory. A scratchpad uses only the size of its `CacheSpec`.
struct LayerSpec : CacheSpec {
  MemoryKind kind = MemoryKind::cache;
  Index latency_cycles = 0;
  double bytes_per_cycle = 0;

  bool is_cache() const { return kind == MemoryKind::cache; }
};

struct OrchestratorSpec {
  Index launch_cycles = 0;
  Index join_cycles = 0;
  Index start_cycles = 0;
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
  Index interface_cycles = 0;
  bool multicast = false;
};

struct DramSpec {
  Index bytes = 0;
  Index channels = 0;
  Index latency_cycles = 0;
  double bytes_per_cycle = 0;           ///< of all channels together
  std::vector<GridPosition> positions;  ///< of the channels; if empty, they are spread evenly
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
  LayerSpec l1;
  LayerSpec local;
  DmaSpec dma;
  NetworkSpec noc;
  DramSpec dram;
  EnergySpec energy;

  Index cores() const { return grid.nodes() * cores_per_node; }

  // A DRAM port holds the shares of a run of nodes. It is one channel, or several if there are more channels
  // than nodes. Unless it is given a position, it hangs on the router of its first node.
  Index dram_ports() const { return std::min(dram.channels, grid.nodes()); }
  Index dram_port_of(Index node) const { return node * dram_ports() / grid.nodes(); }
  Index router_of_dram_port(Index port) const {
    if (dram.positions.empty()) return ceil_div(port * grid.nodes(), dram_ports());
    const GridPosition& position = dram.positions[static_cast<std::size_t>(port)];
    return position.row * grid.cols + position.col;
  }

  double seconds(double cycles) const { return cycles / (clock_mhz * 1e6); }

  double peak_gflops(const Dtype& dtype) const {
    return static_cast<double>(cores()) * core.flops_per_cycle(dtype) * clock_mhz / 1e3;
  }
};

}  // namespace weft
