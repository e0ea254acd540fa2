// Lower bounds on a product's traffic, for any order of its multiply-adds.
#pragma once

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

/// docs/simulator.md derives each. The network's holds for the elemental division of the work among the
/// nodes.
Traffic traffic_bounds(const Machine& machine, const Dtype& dtype, const Shape& shape,
                       const Placement& placement, bool reads_c);

}  // namespace weft
