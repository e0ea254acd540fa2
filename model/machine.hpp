// The description of a co-processor. docs/machines.md explains each field.
#pragma once

#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "model/dtype.hpp"
#include "model/index.hpp"

namespace weft {

struct GridPosition {
  Index row = 0;
  Index col = 0;
};

struct GridShape {
  Index rows = 1;
  Index cols = 1;

  constexpr Index nodes() const { return rows * cols; }
  constexpr GridPosition position_of(Index rank) const { return {rank / cols, rank % cols}; }
  constexpr Index rank_of(const GridPosition& at) const { return at.row * cols + at.col; }
  constexpr bool operator==(const GridShape&) const = default;
};

/// With no more rows than columns.
constexpr GridShape squarest(Index nodes) {
  Index rows = 1;
  for (Index side = 2; side * side <= nodes; ++side) rows = nodes % side == 0 ? side : rows;
  return {rows, nodes / rows};
}

struct CoreSpec {
  Index vector_bytes = 0;
  Index fma_units = 0;
  Index fma_latency_cycles = 0;
  Index issue_width = 0;
  Index load_ports = 0;
  Index registers = 0;
  bool splits_tiles = false;  ///< a tile too large for the registers is done in halves, and does not spill
  bool prefetches = false;    ///< the misses of a call in an L1 cache overlap its instructions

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

  /// From a fork to its join. Tasks are launched one at a time, which delays the start, and may fall behind
  /// for good. The slowest worker is `busy` so long, and all the tasks together take `work`.
  double fork_cycles(Index workers, double busy, double tasks, double work) const {
    const double launch = real(launch_cycles);
    return std::max(launch * real(workers) + busy, launch * tasks + work / tasks) + real(join_cycles);
  }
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

  /// The signed number of links along one axis of `size` routers. A torus goes the short way.
  Index steps(Index from, Index to, Index size) const {
    if (topology == Topology::mesh) return to - from;
    const Index forwards = to >= from ? to - from : to - from + size;
    return 2 * forwards <= size ? forwards : forwards - size;
  }

  Index hops(const GridPosition& from, const GridPosition& to, const GridShape& grid) const {
    return std::abs(steps(from.col, to.col, grid.cols)) + std::abs(steps(from.row, to.row, grid.rows));
  }

  /// With the headers of its packets.
  Index wire_bytes(Index payload_bytes) const {
    return payload_bytes + ceil_div(payload_bytes, packet_bytes) * header_bytes;
  }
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
  std::vector<double> speeds;  ///< of the nodes, row by row, as multiples of the clock; if empty, all are 1
  CoreSpec core;
  OrchestratorSpec orchestrator;
  LayerSpec l1;
  LayerSpec local;
  DmaSpec dma;
  NetworkSpec noc;
  DramSpec dram;
  EnergySpec energy;

  Index cores() const { return grid.nodes() * cores_per_node; }

  double speed_of(Index rank) const { return speeds.empty() ? 1 : speeds[static_cast<std::size_t>(rank)]; }
  double total_speed() const {
    return speeds.empty() ? real(grid.nodes()) : std::accumulate(speeds.begin(), speeds.end(), 0.0);
  }
  bool has_unequal_nodes() const {
    return std::adjacent_find(speeds.begin(), speeds.end(), std::not_equal_to<>()) != speeds.end();
  }

  // A DRAM port holds the shares of a run of nodes. It is one channel, or several if there are more channels
  // than nodes. Unless it is given a position, it hangs on the router of its first node.
  Index dram_ports() const { return std::min(dram.channels, grid.nodes()); }
  Index dram_port_of(Index node) const { return node * dram_ports() / grid.nodes(); }
  Index router_of_dram_port(Index port) const {
    if (dram.positions.empty()) return ceil_div(port * grid.nodes(), dram_ports());
    return grid.rank_of(dram.positions[static_cast<std::size_t>(port)]);
  }

  double seconds(double cycles) const { return cycles / (clock_mhz * 1e6); }

  double peak_gflops(const Dtype& dtype) const {
    return total_speed() * real(cores_per_node) * core.flops_per_cycle(dtype) * clock_mhz / 1e3;
  }
};

}  // namespace weft
