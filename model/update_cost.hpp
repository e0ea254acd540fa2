// What the five loops cost a node, in closed form: the simulator's mechanisms, with reuse distances in place
// of following each access through a cache.
#pragma once

#include "model/plan.hpp"
#include "model/work.hpp"

namespace weft {

struct NodeCost {
  double cycles = 0;
  double tasks = 0;
  double l1_bytes = 0;
  double local_bytes = 0;

  NodeCost& add(const NodeCost& other, double times = 1) {
    cycles += times * other.cycles;
    tasks += times * other.tasks;
    l1_bytes += times * other.l1_bytes;
    local_bytes += times * other.local_bytes;
    return *this;
  }
};

/// Into how many interleaved pieces the panels of A and B came.
struct Pieces {
  Index a = 1;
  Index b = 1;
};

NodeCost update_cost(const Machine& machine, const Dtype& dtype, const NestPlan& nest, const UpdateWork& work,
                     const Pieces& pieces);

NodeCost sum_cost(const Machine& machine, const Dtype& dtype, const SumWork& work);

}  // namespace weft
