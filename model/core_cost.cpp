#include "model/core_cost.hpp"

#include "model/blocking.hpp"

namespace weft {
namespace {

constexpr Index loop_instructions = 3;   // two pointers to advance, and a branch
constexpr Index call_instructions = 15;  // arguments, addresses, the call and the return

struct Instructions {
  Index arithmetic = 0;
  Index memory = 0;
  Index other = 0;
};

/// The busiest of the issue slots, the FMA units and the load ports sets the pace.
double cycles_for(const Instructions& count, const CoreSpec& core) {
  const auto on = [](Index instructions, Index units) {
    return static_cast<double>(instructions) / static_cast<double>(units);
  };
  return std::max({on(count.arithmetic + count.memory + count.other, core.issue_width),
                   on(count.arithmetic, core.fma_units), on(count.memory, core.load_ports)});
}

Index vectors_in(Index elements, const CoreSpec& core, const Dtype& dtype) {
  return ceil_div(elements * dtype.bytes(), core.vector_bytes);
}

}  // namespace

CoreCost core_cost(const TileWork& work, const CoreSpec& core, const Dtype& dtype) {
  const auto [rows, cols, depth] = work.shape;
  const Index column_vectors = vectors_in(rows, core, dtype);
  const Index accumulators = cols * column_vectors;
  // An accumulator without a register is loaded and stored at every step.
  const Index spilled = std::max<Index>(registers_needed({rows, cols}, core, dtype) - core.registers, 0);
  const Instructions step{accumulators * dtype.parts, column_vectors + cols * dtype.parts + 2 * spilled,
                          loop_instructions};
  const double step_cycles =
      std::max(cycles_for(step, core), static_cast<double>(core.fma_latency_cycles * dtype.parts));
  const Index c_passes = work.reads_c ? 2 : 1;
  const Instructions ends{accumulators * dtype.parts, accumulators * c_passes, call_instructions};
  const Index step_bytes = (rows + cols) * dtype.bytes() + 2 * spilled * core.vector_bytes;
  return {static_cast<double>(depth) * step_cycles + cycles_for(ends, core),
          static_cast<double>(depth * step_bytes + c_passes * rows * cols * dtype.bytes())};
}

CoreCost core_cost(const PackWork& work, const CoreSpec& core, const Dtype& dtype) {
  const Index columns = ceil_div(work.from.elements, work.width);
  const Instructions count{0, 2 * columns * vectors_in(work.width, core, dtype),
                           columns * loop_instructions + call_instructions};
  return {cycles_for(count, core), static_cast<double>(2 * work.from.elements * dtype.bytes())};
}

CoreCost core_cost(const ScaleWork& work, const CoreSpec& core, const Dtype& dtype) {
  const Index vectors = vectors_in(work.c.elements, core, dtype);
  const Index passes = work.reads_c ? 2 : 1;
  const Instructions count{(passes - 1) * vectors * dtype.parts, passes * vectors, call_instructions};
  return {cycles_for(count, core), static_cast<double>(passes * work.c.elements * dtype.bytes())};
}

}  // namespace weft
