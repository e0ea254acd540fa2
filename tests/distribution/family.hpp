// The one property of the eSUMMA family, for any grid: whatever the algorithm, the layouts and the plan, the
// product is BLIS's.
#pragma once

#include "distribution/planner.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/oracle.hpp"

namespace weft::test {

/// With ample memory, and perhaps with unequal nodes.
Machine draw_machine(const GridShape& grid);

/// Any keys for a simulated machine, but not its logical grid.
PlanRequest draw_machine_request();

/// Any of the planners' candidates, not only their best: for elemental, weighted or block-cyclic layouts. If
/// `in_place`, every operand has a home, and a node sees only its shares.
Candidate draw_candidate(const Machine& machine, const Task& task, bool in_place);

/// `run(machine, candidate, product)` multiplies the whole matrices on `grid`.
template <class Run>
bool family_agrees_with_blis(const GridShape& grid, bool in_place, Run&& run) {
  return with_any_type([&]<class T>(T) {
    const Case spec = draw_case(draw(0, 9) == 9 ? 200 : 70);
    const Machine machine = draw_machine(grid);
    const Candidate candidate = draw_candidate(
        machine, {dtype_of<T>, spec.shape, spec.beta != c64{}, spec.a.row_major, spec.b.row_major}, in_place);
    return agrees_with_blis<T>(spec, [&](const Product<T>& product) { run(machine, candidate, product); });
  });
}

}  // namespace weft::test
