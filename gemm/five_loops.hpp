// BLIS's five loops around the micro-kernel: the one GEMM nest, for every kind of node.
#pragma once

#include "gemm/micro_kernel.hpp"
#include "gemm/node.hpp"
#include "gemm/one_core.hpp"
#include "gemm/panels.hpp"
#include "model/plan.hpp"

namespace weft {

/// The second and first loops: one block of A times one block of B.
template <class T, Team N, class Micro, class C = View<T>>
[[gnu::flatten]] void macro_kernel(N node, const NestPlan& plan, const Micro& micro_kernel,
                                   const Panels<T>& a, const Panels<T>& b, const C& c) {
  // A loop that may fork is compiled as a function of its own, which shows in a tile of a small k.
  if constexpr (requires { node.is_one_core(true); }) {
    if (node.is_one_core(plan.forks.jr || plan.forks.ir))
      return macro_kernel<T>(OneCore{}, plan, micro_kernel, Panels<T>(a), Panels<T>(b), C(c));
  }
  node.loop(c.cols, plan.block.nr, plan.forks.jr, [&](N jr_node, Range jr) {
    const Range rows = tiled_rows(c, jr, plan.block.mr);
    jr_node.loop(rows.size, plan.block.mr, plan.forks.ir, [&](N core, Range trip) {
      const Range ir{rows.begin + trip.begin, trip.size};
      const View<const T> a_panel = a.micro_panel(ir);
      const View<const T> b_panel = b.micro_panel(jr);
      const C c_tile = c.block(ir, jr);
      core.perform(TileWork{micro_kernel.shape(ir.size, jr.size), micro_kernel.reads_c(), a_panel.region(),
                            b_panel.region(), c_tile.region()},
                   [&] { micro_kernel(a_panel.origin.get(), b_panel.origin.get(), c_tile); });
    });
  });
}

/// The fifth, fourth and third loops. `a` is m × k and `b` is n × k; see gemm/panels.hpp. `c` is a
/// View, or a Band.
template <class T, Node N, class Operand, class C>
void five_loops(N node, const NestPlan& plan, const Kernel<T>& kernel, T alpha, const Operand& a,
                const Operand& b, T beta, const C& c, bool mirrored) {
  const Blocking& block = plan.block;
  node.loop(c.cols, block.nc, plan.forks.jc, [&](N jc_node, Range jc) {
    jc_node.loop(a.depth(), block.kc, false, [&](N pc_node, Range pc) {
      const Panels<T> b_block = stage(pc_node, plan, kernel, b, jc, pc, block.nr, plan.pack.b);
      pc_node.loop(c.rows, block.mc, plan.forks.ic, [&](N ic_node, Range ic) {
        const Panels<T> a_block = stage(ic_node, plan, kernel, a, ic, pc, block.mr, plan.pack.a);
        const MicroKernel<T> micro_kernel(kernel, plan, mirrored, alpha, a_block, b_block,
                                          pc.begin == 0 ? beta : T{1}, c);
        macro_kernel(ic_node, plan, micro_kernel, a_block, b_block, c.block(ic, jc));
      });
    });
  });
}

template <class T, Node N, class C>
void scale(N node, T beta, const C& c) {
  if (beta == T{1}) return;
  node.perform(ScaleWork{beta != T{0}, c.region()}, [&] {
    for_each_entry(c, [&](Index i, Index j) {
      c(i, j) = std::remove_cvref_t<decltype(c(i, j))>(beta == T{0} ? T{0} : beta * c(i, j));
    });
  });
}

/// c ← alpha·a·bᵀ + beta·c on one node, which needs `packing_bytes` of scratch.
template <class T, Node N, class Operand, class C>
void multiply(N node, const NestPlan& plan, const Kernel<T>& kernel, T alpha, const Operand& a,
              const Operand& b, T beta, const C& c) {
  if (c.rows == 0 || c.cols == 0) return;
  if (a.depth() == 0 || alpha == T{0}) return scale(node, beta, c);
  const bool mirrored = plan.order == Order::m;
  five_loops(node, mirrored ? plan.mirrored() : plan, kernel, alpha, mirrored ? b : a, mirrored ? a : b, beta,
             mirrored ? c.transposed() : c, mirrored);
}

}  // namespace weft
