// How a machine takes a batch: each node gets a run of whole problems, and exchanges nothing with the others.
#pragma once

#include "distribution/planner.hpp"

namespace weft {

/// Who does one problem: a single core, or all the cores of a node.
enum class Worker { core, node };
inline constexpr std::array<std::string_view, 2> worker_names{"cores", "nodes"};

struct BatchDeal {
  Worker worker = Worker::node;
  Choice choice;                ///< for one problem, on one worker
  std::vector<Range> problems;  ///< of each node

  // If the workers are cores.
  Index round = 0;  ///< the most problems that a node fetches, multiplies and stores together
  Footprint held;

  std::vector<NodeLoad> loads(const Shape& shape) const;
};

/// Takes the worker that the model finds quicker, unless one is asked for. Throws InputError if the batch
/// overflows DRAM, or if what is asked for does not fit.
BatchDeal deal_batch(const Machine& machine, const Task& task, Index count, const PlanRequest& request,
                     std::optional<Worker> asked);

}  // namespace weft
