// The modified eSUMMA2D-C: C stays, and panels of A and B are gathered within grid rows and columns.
//
// Every loop here has the same trip count on every node, even one that owns nothing, because a collective
// needs all its members.
#pragma once

#include "distribution/grid.hpp"
#include "distribution/panel_pipe.hpp"
#include "gemm/five_loops.hpp"

namespace weft {

/// Tiles a node's share of C to its capacity: one trip when everything fits. A tile may be empty.
template <class T, class Body>
void for_each_tile(const Plan& plan, const Share<T>& share, Body&& body) {
  const auto clipped = [](Index begin, Index step, Index owned) {
    return trip_at(std::min(begin, owned), step, owned);
  };
  for (Index j = 0; j < ceil_div(share.shape.n, plan.grid.cols); j += plan.tile_n) {
    for (Index i = 0; i < ceil_div(share.shape.m, plan.grid.rows); i += plan.tile_m) {
      body(clipped(i, plan.tile_m, share.local.c.rows), clipped(j, plan.tile_n, share.local.c.cols));
    }
  }
}

template <class T, Grid G>
void summa_c(G& grid, const Plan& plan, const Kernel<T>& kernel, const Share<T>& share) {
  const Product<T>& local = share.local;
  const Index k = share.shape.k;
  const Index depth = std::min(plan.panel, k);
  const Index steps = std::max<Index>(ceil_div(k, plan.panel), 1);  // with k = 0, C is still scaled

  auto node = grid.node();
  const Address<T> c_buffer = node.template scratch<T>(plan.tile_m * plan.tile_n);
  PanelPipe<T, G> a_panels(grid, node, plan, Group::row, local.a, plan.tile_m * depth);
  PanelPipe<T, G> b_panels(grid, node, plan, Group::column, local.b.transposed(), plan.tile_n * depth);

  for_each_tile(plan, share, [&](Range rows, Range cols) {
    const View<T> c = View<T>::column_major(c_buffer, rows.size, cols.size);
    if (local.beta != T{0}) grid.wait(grid.template fetch<T>(local.c.block(rows, cols), c));
    for (Index step = 0, started = 0; step < steps; ++step) {
      for (; started < std::min(steps, step + plan.lookahead + 1); ++started) {
        a_panels.start(rows, trip_at(started * plan.panel, plan.panel, k));
        b_panels.start(cols, trip_at(started * plan.panel, plan.panel, k));
      }
      const Gathered<T> a = a_panels.await();
      const Gathered<T> b = b_panels.await();
      const T beta = step == 0 ? local.beta : T{1};
      grid.compute(node, UpdateWork{{c.rows, c.cols, a.depth()}, beta != T{0}}, plan.nest,
                   [&](auto worker, const NestPlan& nest) {
                     multiply(worker, nest, kernel, local.alpha, a, b, beta, c);
                   });
    }
    grid.wait(grid.template store<T>(c, local.c.block(rows, cols)));
  });
}

}  // namespace weft
