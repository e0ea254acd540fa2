#include "model/core_cost.hpp"

#include <bit>

#include "model/blocking.hpp"

namespace weft {
namespace {

// Calibrated on the 207 other instructions of the REDEFINE RTL's 4×4 micro-kernel at k = 64.
constexpr Index loop_instructions = 3;   // two pointers to advance, and a branch
constexpr Index call_instructions = 15;  // arguments, addresses, the call and the return

struct Instructions {
  Index arithmetic = 0;
  Index memory = 0;
  Index other = 0;
  Index bytes = 0;  // that the memory instructions move
};

void at_least(CoreCost& cost, double cycles, std::string_view limit) {
  if (cycles > cost.cycles) cost = {cycles, cost.l1_bytes, limit};
}

/// The busiest part of the core sets the pace.
CoreCost cost_of(const Instructions& count, const Machine& machine) {
  const CoreSpec& core = machine.core;
  CoreCost cost{real(count.arithmetic) / real(core.fma_units), real(count.bytes), "FMA units"};
  at_least(cost, real(count.memory) / real(core.load_ports), "load ports");
  at_least(cost, real(count.bytes) / machine.l1.bytes_per_cycle, "L1 bandwidth");
  at_least(cost, real(count.arithmetic + count.memory + count.other) / real(core.issue_width), "issue width");
  return cost;
}

/// `steps` times `step`, and `ends` once. Nothing can start before the first load has arrived.
CoreCost whole_call(Index steps, const CoreCost& step, const Instructions& ends, const Machine& machine) {
  const CoreCost once = cost_of(ends, machine);
  const double looping = real(steps) * step.cycles;
  const double latency = real(machine.l1.latency_cycles);
  const std::string_view limit = looping >= once.cycles + latency ? step.limit
                                 : latency > once.cycles          ? "L1 latency"
                                                                  : "cost for each call";
  return {looping + once.cycles + latency, real(steps) * step.l1_bytes + once.l1_bytes, limit};
}

Index vectors_in(Index elements, const Machine& machine, const Dtype& dtype) {
  return ceil_div(elements * dtype.bytes(), machine.core.vector_bytes);
}

Index lanes_in(const Machine& machine, const Dtype& dtype) {
  return std::max<Index>(machine.core.vector_bytes / dtype.bytes(), 1);
}

/// One k. An accumulator without a register is loaded and stored at every step.
CoreCost vector_step(const Shape& tile, Index spilled, const Machine& machine, const Dtype& dtype) {
  const Index column = vectors_in(tile.m, machine, dtype);
  CoreCost step =
      cost_of({column * tile.n * dtype.parts, column + tile.n * dtype.parts + 2 * spilled, loop_instructions,
               (tile.m + tile.n) * dtype.bytes() + 2 * spilled * machine.core.vector_bytes},
              machine);
  at_least(step, real(machine.core.fma_latency_cycles * dtype.parts), "FMA latency");
  return step;
}

/// One block of k. The engine takes whole blocks, however little of them is used, while the core loads the
/// next.
CoreCost engine_step(const Shape& tile, Index spilled, const Machine& machine, const Dtype& dtype) {
  const CoreSpec& core = machine.core;
  const Index side = core.matrix_side;
  const Index elements = (tile.m + tile.n) * side;
  CoreCost step = cost_of({0, vectors_in(elements, machine, dtype) + 2 * spilled, loop_instructions,
                           elements * dtype.bytes() + 2 * spilled * core.vector_bytes},
                          machine);
  const double block_cycles =
      dtype.flops({side, side, side}) / core.flops_per_cycle(dtype) + real(core.matrix_issue_cycles);
  at_least(step, real(ceil_div(tile.m, side) * ceil_div(tile.n, side)) * block_cycles, "matrix engine");
  return step;
}

/// A step loads a vector for each of its rows' vectors and a scalar for each column: halve whichever are
/// more.
CoreCost in_halves(const TileWork& work, const Machine& machine, const Dtype& dtype) {
  const Index lanes = lanes_in(machine, dtype);
  const Index vectors = ceil_div(work.shape.m, lanes);
  const Dimension cut =
      work.shape.n == 1 || (vectors > 1 && 3 * vectors > 2 * work.shape.n) ? m_axis : n_axis;
  TileWork first = work;
  TileWork second = work;
  first.shape[cut] = cut == m_axis && vectors > 1 ? vectors / 2 * lanes : work.shape[cut] / 2;
  second.shape[cut] -= first.shape[cut];
  const CoreCost one = core_cost(first, machine, dtype);
  const CoreCost other = core_cost(second, machine, dtype);
  return {one.cycles + other.cycles, one.l1_bytes + other.l1_bytes, other.limit};
}

/// Loops of several kinds, one after another. The longest names the limit.
class Phases {
 public:
  explicit Phases(const Machine& machine) : machine_(machine) {}

  /// Each trip waits for so many FMAs, each of which needs the one before.
  void add(Index trips, const Instructions& each, Index chain = 0) {
    CoreCost trip = cost_of(each, machine_);
    at_least(trip, real(chain * machine_.core.fma_latency_cycles), "FMA latency");
    const double cycles = real(trips) * trip.cycles;
    if (cycles > longest_) total_.limit = trip.limit;
    longest_ = std::max(longest_, cycles);
    total_.cycles += cycles;
    total_.l1_bytes += real(trips) * trip.l1_bytes;
  }

  CoreCost call() const { return whole_call(1, total_, {0, 0, call_instructions}, machine_); }

 private:
  const Machine& machine_;
  CoreCost total_;
  double longest_ = 0;
};

}  // namespace

CoreCost core_cost(const TileWork& work, const Machine& machine, const Dtype& dtype) {
  const Shape& tile = work.shape;
  const CoreSpec& core = machine.core;
  const bool engine = core.has_matrix_engine();
  const Index spilled = std::max<Index>(registers_needed({tile.m, tile.n}, core, dtype) - core.registers, 0);
  if (spilled > 0 && core.splits_tiles && tile.m * tile.n > 1) return in_halves(work, machine, dtype);
  CoreCost step = (engine ? engine_step : vector_step)(tile, spilled, machine, dtype);
  if (spilled > 0) step.limit = "registers, which spill";
  const Index accumulators =
      engine ? vectors_in(tile.m * tile.n, machine, dtype) : vectors_in(tile.m, machine, dtype) * tile.n;
  const Index c_passes = work.reads_c ? 2 : 1;
  return whole_call(engine ? ceil_div(tile.k, core.matrix_side) : tile.k, step,
                    {accumulators * dtype.parts, accumulators * c_passes, call_instructions,
                     c_passes * tile.m * tile.n * dtype.bytes()},
                    machine);
}

CoreCost core_cost(const PackWork& work, const Machine& machine, const Dtype& dtype) {
  // Each step moves one column of a micro-panel, or for a matrix engine one block of columns.
  const Index cols = std::clamp<Index>(machine.core.matrix_side, 1, std::max<Index>(work.from.cols, 1));
  const Index rows = std::min(work.to.rows, work.from.rows);
  const Index steps = ceil_div(work.from.rows, work.to.rows) * ceil_div(work.from.cols, cols);
  CoreCost cost = whole_call(steps,
                             cost_of({0, 2 * vectors_in(rows * cols, machine, dtype), loop_instructions,
                                      2 * rows * cols * dtype.bytes()},
                                     machine),
                             {0, 0, call_instructions}, machine);
  cost.l1_bytes = real(2 * work.from.elements() * dtype.bytes());
  return cost;
}

CoreCost core_cost(const ScaleWork& work, const Machine& machine, const Dtype& dtype) {
  const Index vectors = vectors_in(work.c.elements(), machine, dtype);
  const Index passes = (work.reads_c ? 2 : 1) + (work.added.elements() > 0 ? 1 : 0);
  return whole_call(0, {},
                    {(work.reads_c ? 1 : 0) * vectors * dtype.parts, passes * vectors, call_instructions,
                     passes * work.c.elements() * dtype.bytes()},
                    machine);
}

Index sweep_width(SweepForm form, const Machine& machine, const Dtype& dtype) {
  constexpr Index in_flight = 4;  // an entry, x, a row's sum and one to spare
  const Index each = form == SweepForm::both ? 2 : 1;
  return std::clamp<Index>((machine.core.registers / vectors_in(1, machine, dtype) - in_flight) / each, 1, 8);
}

CoreCost core_cost(const SweepWork& work, const Machine& machine, const Dtype& dtype) {
  const Index by_cols = work.form != SweepForm::turned ? 1 : 0;
  const Index by_rows = work.form != SweepForm::plain ? 1 : 0;
  const Index lanes = std::min(lanes_in(machine, dtype), work.a.rows);
  const Index passes = vectors_in(lanes, machine, dtype);
  const Index width = sweep_width(work.form, machine, dtype);
  const Index folds = std::bit_width(static_cast<std::uint64_t>(lanes - 1));  // to add up a vector's lanes
  Phases phases(machine);
  for (Index first = 0; first < work.a.cols; first += width) {
    const Range cols = trip_at(first, width, work.a.cols);
    const Index steps = ceil_div(work.stairs.rows_in(cols, work.a.rows).size, lanes);
    const Index masked = steps - ceil_div(work.stairs.rows_within(cols, work.a.rows).size, lanes);
    const Index moved = cols.size + 2 * by_cols + by_rows;
    const Index ends = cols.size * (by_cols + 2 * by_rows);
    phases.add(steps,
               {cols.size * (by_cols + by_rows) * passes * dtype.parts, moved * passes, loop_instructions,
                moved * lanes * dtype.bytes()},
               by_rows * dtype.parts);
    phases.add(masked, {0, 0, 2 * cols.size});
    phases.add(1, {by_rows * cols.size * (1 + folds), ends * vectors_in(1, machine, dtype),
                   loop_instructions + cols.size, ends * dtype.bytes()});
  }
  return phases.call();
}

/// Each code is a load and an addition. There is no gather instruction, so each scattered x is a load too.
CoreCost core_cost(const SegmentWork& work, const Machine& machine, const Dtype& dtype) {
  const Segment& segment = *work.segment;
  const Index bytes = dtype.bytes();
  const Index height = slice_bytes / bytes;
  const Index one = vectors_in(1, machine, dtype);
  const Index slice = vectors_in(height, machine, dtype);
  const Index code_bytes = segment.wide ? 4 : 2;
  const Index block = segment.side * vectors_in(segment.side, machine, dtype);
  Phases phases(machine);
  phases.add(segment.diagonal.steps,
             {slice * dtype.parts, 1 + 2 * slice, 1 + slice + loop_instructions, 4 + 2 * slice_bytes},
             dtype.parts);
  phases.add(segment.gathered.steps,
             {slice * dtype.parts, height * (1 + one) + slice, height + slice + loop_instructions,
              height * code_bytes + 2 * slice_bytes},
             dtype.parts);
  phases.add(segment.plain.steps,
             {one * dtype.parts, 1 + 2 * one, 1 + loop_instructions, code_bytes + 2 * bytes}, dtype.parts);
  phases.add(
      segment.blocked.steps,
      {block * dtype.parts, 1 + segment.side * one + block,
       1 + (segment.padded ? block : 0) + loop_instructions, 4 + (segment.side + 1) * segment.side * bytes},
      dtype.parts);
  const Index strips =
      segment.diagonal.count + segment.gathered.count + segment.plain.count + segment.blocked.count;
  phases.add(strips, {0, 1, loop_instructions, 4});
  phases.add(segment.gathered.count * height + segment.plain.count, {0, 1, 1, 2});
  const Index passes = work.reads_y ? 2 : 1;
  const Index vectors = vectors_in(segment.rows.size, machine, dtype);
  phases.add(1, {passes * vectors * dtype.parts, passes * vectors, 0, passes * segment.rows.size * bytes});
  return phases.call();
}

}  // namespace weft
