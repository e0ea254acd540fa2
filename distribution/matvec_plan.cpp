#include "distribution/matvec_plan.hpp"

#include "model/error.hpp"
#include "model/footprint.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

constexpr Index tiles_wanted = 24;  // the last is multiplied with nothing to hide it, so it should be short
constexpr Index least_tile_bytes = 2048;  // or the calls to the DMA engine and the forks would show

void check_request(const Machine& machine, const MatVecTask& task, const PlanRequest& request) {
  const PlanRequest known{.grid = request.grid,
                          .panel = request.panel,
                          .lookahead = request.lookahead,
                          .tile_m = request.tile_m,
                          .placement = request.placement};
  if (request != known) {
    throw InputError(
        "a matrix-vector product takes only grid, tile_m, panel and lookahead in --plan; leave out its other "
        "keys, --block, --algorithm and --distribution");
  }
  if (request.grid && request.grid->nodes() != machine.grid.nodes())
    throw InputError("--plan grid={} has {} nodes, but the machine has {}; make them equal",
                     to_text(*request.grid), request.grid->nodes(), machine.grid.nodes());
  const double bytes = Shape{task.rows, 1, task.cols}.elements() * real(task.dtype.bytes());
  if (bytes > real(machine.dram.bytes)) {
    throw InputError(
        "a {}x{} matrix in {} and its vectors take {}, but dram.size is {}; shrink it or raise dram.size "
        "with --set",
        task.rows, task.cols, task.dtype.name, format_bytes(bytes), format_bytes(real(machine.dram.bytes)));
  }
}

/// The one on which a node moves least: its share of the matrix, and of the two vectors.
GridShape best_grid(const Machine& machine, const MatVecTask& task) {
  const auto moved = [&](const GridShape& grid) {
    return Shape{ceil_div(task.rows, grid.rows), 1, ceil_div(task.cols, grid.cols)}.elements();
  };
  GridShape best = machine.grid;
  for (Index rows = 1; rows <= machine.grid.nodes(); ++rows) {
    const GridShape grid{rows, machine.grid.nodes() / rows};
    if (grid.nodes() == machine.grid.nodes() && moved(grid) < moved(best)) best = grid;
  }
  return best;
}

Index placed_bytes(const MatVecTask& task, const MatVecPlan& plan) {
  const auto owned = [&](Index length) { return ceil_div(length, plan.grid.nodes()); };
  const bool turned = task.form == SweepForm::turned;
  return task.dtype.bytes() * ((plan.placement.a_is_local ? ceil_div(task.rows, plan.grid.rows) *
                                                                ceil_div(task.cols, plan.grid.cols)
                                                          : 0) +
                               (plan.placement.b_is_local ? owned(turned ? task.rows : task.cols) : 0) +
                               (plan.placement.c_is_local ? owned(turned ? task.cols : task.rows) : 0));
}

void set_block(MatVecPlan& plan, const MatVecTask& task, Index block) {
  plan.block = round_up(block, plan.grid.nodes());
  plan.by_row = ceil_div(std::clamp<Index>(task.rows, 1, plan.block), plan.grid.rows);
  plan.by_col = ceil_div(std::clamp<Index>(task.cols, 1, plan.block), plan.grid.cols);
  plan.owned = plan.block / plan.grid.nodes();
}

/// Of about so many elements, with a whole group of columns for each core.
void set_tile(MatVecPlan& plan, const Machine& machine, const MatVecTask& task, const PlanRequest& request,
              Index elements) {
  const Index bytes = task.dtype.bytes();
  const Index line = std::max<Index>(std::max(machine.l1.line_bytes, machine.core.vector_bytes) / bytes, 1);
  const Index cores = std::min(machine.cores_per_node, max_sweep_parts);
  const Index least_cols =
      std::min({plan.by_col, request.panel.value_or(8 * cores), std::max<Index>(elements / line, 1)});
  plan.tile_rows =
      std::min(request.tile_m.value_or(even_step(plan.by_row, std::max<Index>(elements / least_cols, 1),
                                                 std::min(line, elements))),
               plan.by_row);
  plan.tile_cols = std::min(request.panel.value_or(even_step(
                                plan.by_col, std::max(elements / plan.tile_rows, least_cols), least_cols)),
                            plan.by_col);
  // An odd number of lines keeps a group's columns out of each other's sets.
  plan.tile_stride = plan.tile_rows <= line || !machine.l1.is_cache()
                         ? plan.tile_rows
                         : (ceil_div(plan.tile_rows, line) | 1) * line;
  const bool by_rows = task.form == SweepForm::plain
                           ? plan.tile_rows >= line * cores
                           : task.form == SweepForm::turned && plan.tile_cols < cores;
  plan.nest = {whole_units(machine.l1.bytes / 4 / bytes, line), by_rows ? cores : 1, by_rows ? 1 : cores,
               by_rows ? line : std::clamp<Index>(plan.tile_cols / cores, 1, 4)};
}

}  // namespace

Index MatVecPlan::buffer_bytes(const MatVecTask& task) const {
  const auto bytes = [&](Index elements) { return weft::buffer_bytes(elements, task.dtype.bytes()); };
  const Index plain = task.form != SweepForm::turned ? bytes(by_col) + bytes(by_row * nest.col_parts) : 0;
  const Index turned = task.form != SweepForm::plain ? bytes(by_row) + bytes(by_col * nest.row_parts) : 0;
  return plain + turned + 4 * bytes(owned) + (lookahead + 1) * bytes(tile_stride * tile_cols);
}

MatVecPlan plan_matvec(const Machine& machine, const MatVecTask& task, const PlanRequest& request) {
  check_request(machine, task, request);
  MatVecPlan plan;
  plan.grid = request.grid.value_or(best_grid(machine, task));
  plan.placement = request.placement;
  plan.lookahead = request.lookahead.value_or(1);
  const Index bytes = task.dtype.bytes();
  set_block(plan, task, std::max({task.rows, task.cols, Index{1}}));
  Index elements = std::max(plan.by_row * plan.by_col / (task.form == SweepForm::both ? 2 : 1) / tiles_wanted,
                            least_tile_bytes / bytes);
  // Whichever takes more room is halved: the tiles, or the vectors.
  for (;;) {
    set_tile(plan, machine, task, request, elements);
    const Index inbox = std::max(plan.grid.rows, plan.grid.cols) * plan.owned * bytes;
    const Index needed = plan.buffer_bytes(task) + inbox + placed_bytes(task, plan);
    if (needed <= machine.local.bytes) {
      // With the tiles settled, more of the vectors may fit.
      PlanRequest settled = request;
      settled.tile_m = plan.tile_rows;
      settled.panel = plan.tile_cols;
      return settled == request ? plan : plan_matvec(machine, task, settled);
    }
    const Index tiles = (plan.lookahead + 1) * plan.tile_stride * plan.tile_cols * bytes;
    const bool may_shrink_tiles = elements > 1 && !(request.tile_m && request.panel);
    if (may_shrink_tiles && (2 * tiles > plan.buffer_bytes(task) + inbox || plan.owned == 1)) {
      elements /= 2;
    } else if (plan.owned > 1) {
      set_block(plan, task, plan.owned / 2 * plan.grid.nodes());
    } else {
      throw InputError("a node needs at least {}, but local.size is {}; {}raise local.size with --set",
                       format_bytes(real(needed)), format_bytes(real(machine.local.bytes)),
                       plan.placement != Placement{} ? "leave the operands in DRAM, or " : "");
    }
  }
}

std::string to_text(const MatVecPlan& plan) {
  return fmt::format("grid={},tile_m={},panel={},lookahead={}", to_text(plan.grid), plan.tile_rows,
                     plan.tile_cols, plan.lookahead);
}

}  // namespace weft
