// What a machine's transfers take, in closed form, when every node makes the same one at once.
#pragma once

#include "model/plan.hpp"

namespace weft {

/// For one line, on an idle network, from a node at the mean distance from its DRAM port.
double dram_round_trip(const Machine& machine);

struct TransferCost {
  double cycles = 0;      ///< for which one node's DMA engine is taken
  double link_bytes = 0;  ///< the payload that it brings or sends, summed over the links crossed
};

class TransferCosts {
 public:
  explicit TransferCosts(const Machine& machine);

  /// To or from DRAM, if the port is free.
  TransferCost dram(double bytes) const;
  double dram_latency() const;

  /// For which the busiest port, with its link, is taken when each of its nodes moves `bytes`.
  double port_cycles(double bytes) const;
  Index nodes_per_port() const { return ceil_div(machine_.grid.nodes(), machine_.dram_ports()); }

  // Within groups of `size` nodes whose ranks are `stride` apart.
  TransferCost all_gather(Collective collective, Index size, Index stride, Index piece_bytes) const;
  TransferCost all_to_all(Index size, Index stride, Index parcel_bytes) const;

 private:
  /// The links between two nodes whose ranks are `apart`.
  struct Path {
    double hops;
    double sharing;  ///< how many such messages cross the busiest of them
  };

  Path path(Index apart) const;
  double wire_cycles(double bytes) const;
  TransferCost read(Index bytes, const Path& path) const;

  const Machine& machine_;
  double dram_hops_;
};

}  // namespace weft
