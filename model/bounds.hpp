// Lower bounds on a product's traffic, for any order of its multiply-adds.
#pragma once

#include <span>

#include "model/plan.hpp"

namespace weft {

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

/// What a plan gives one node.
struct NodeLoad {
  double multiply_adds = 0;
  double words_at_home = 0;  ///< of the operands that are placed in it
};

/// docs/simulator.md derives each. The network's holds for any plan that gives the nodes, by rank, these
/// `loads`.
Traffic traffic_bounds(const Machine& machine, const Dtype& dtype, const Shape& shape,
                       const Placement& placement, bool reads_c, std::span<const NodeLoad> loads,
                       Index problems = 1);

}  // namespace weft
