// The modified eSUMMA, for the whole family. The schedule says which operand stays and how the others travel:
//
//   stationary  loops over  each step
//   C           k           all-gather A's panel within grid rows and B's within columns; update C
//   A           n           redistribute B's panel; multiply by the local A; reduce-scatter into C
//   B           m           the mirror of A
//   3D          k           as for C, each layer on its own part of k; at the end, reduce-scatter across
//   layers
#pragma once

#include "distribution/inflow.hpp"
#include "distribution/outflow.hpp"

namespace weft {

/// `operands` has this node's views of the homes: its shares, or the whole matrices.
template <class T, Grid<T> G>
void summa(G& grid, const Schedule& schedule, const Kernel<T>& kernel, const Product<T>& operands) {
  const Plan& plan = schedule.plan();
  auto node = grid.node();
  Outflow<T, G> c(grid, node, schedule, operands.beta, operands.c);
  Inflow<T, G> a(grid, node, schedule, kernel, Role::a, operands.a);
  Inflow<T, G> b(grid, node, schedule, kernel, Role::b, operands.b.transposed());

  for (Index step = 0; step < schedule.steps(); ++step) {
    c.open(step);
    for (Index ahead = 0; ahead <= plan.lookahead; ++ahead) {
      a.start(step, ahead);
      b.start(step, ahead);
    }
    grid.compute(node, plan.nest, kernel,
                 Update<T>{operands.alpha, a.await(step), b.await(step), c.beta(step), c.await(step)});
    c.close(step);
  }
}

}  // namespace weft
