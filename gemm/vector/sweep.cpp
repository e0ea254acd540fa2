#include "gemm/vector/sweep.hpp"

namespace weft {

Cuts cut_columns(const Stairs& stairs, Index rows, Index cols, const SweepPlan& plan) {
  const Index unit = round_up(ceil_div(cols, 16 * max_sweep_parts), plan.unit);
  const auto entries = [&](Index col) {
    const Range run = trip_at(col, unit, cols);
    const Index ends = 2 * plan.unit;  // a column's start and end take as long as so many entries
    return real(run.size) * real(stairs.rows_with(0, col + run.size / 2, rows).size + ends);
  };
  double total = 0;
  for (Index col = 0; col < cols; col += unit) total += entries(col);
  Cuts cuts;
  cuts[0] = 0;
  double before = 0;
  for (Index part = 1, col = 0; part < plan.col_parts; ++part) {
    const double wanted = total * real(part) / real(plan.col_parts);
    for (; col < cols && before + entries(col) / 2 <= wanted; col += unit) before += entries(col);
    cuts[part] = std::min(col, cols);
  }
  cuts[plan.col_parts] = cols;
  return cuts;
}

}  // namespace weft
