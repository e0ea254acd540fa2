// Packing a block of an operand into micro-panels.
//
// The loops see A as m × k and B as its transpose, n × k, so that one routine packs both. Call that a
// rows × depth operand.
#pragma once

#include "gemm/half.hpp"
#include "gemm/kernel.hpp"
#include "gemm/node.hpp"
#include "gemm/view.hpp"
#include "model/footprint.hpp"

namespace weft {

/// Columns `first`, `first + step`, … of a block of an operand, and where they are stored.
template <class T>
struct Run {
  View<const T> entries;
  Index first = 0;
  Index step = 1;
};

/// An operand stored as one matrix. `Gathered`, in distribution/, is one that arrived in pieces.
template <class T>
struct Whole {
  View<const T> view;
  Index packed_width = 0;  ///< if set, `view` starts at micro-panels this wide, one kc block after another

  Index depth() const { return view.cols; }
  bool conjugated() const { return view.conjugated; }

  template <class Visit>
  void for_each_run(Range rows, Range depth, Visit&& visit) const {
    visit(Run<T>{view.block(rows, depth)});
  }
};

/// A block of an operand, as the micro-kernel reads it.
template <class T>
struct Panels {
  Address<const T> origin;
  Index depth = 0;
  Index offset_per_row = 0;  ///< the micro-panel whose first row is i starts i times this from the origin
  Index row_stride = 1;      ///< within a micro-panel
  Index step = 0;            ///< from one k to the next
  bool conjugated = false;

  View<const T> micro_panel(Range rows) const {
    return {origin + rows.begin * offset_per_row, rows.size, depth, row_stride, step};
  }
};

/// Half precision is widened as it is packed.
template <class T, class Stored>
PackFunction<T, Stored> packer_of(const Kernel<T>& kernel) {
  if constexpr (is_half<Stored>) {
    return for_host<HalfKernel<Stored>>().pack;
  } else {
    return kernel.pack;
  }
}

/// Packs a block of `operand` into micro-panels for tiles of `tile_side`, in scratch that lasts as long as
/// `node`.
template <class T, Node N, class Operand>
Panels<T> pack_block(N& node, const Kernel<T>& kernel, const Operand& operand, Range rows, Range depth,
                     Index tile_side, bool fork) {
  const Index width = panel_width(tile_side, rows.size);
  const Address<T> packed = node.template scratch<T>(round_up(rows.size, width) * depth.size);
  const Index share = fork ? round_up(ceil_div(rows.size, node.cores()), width) : rows.size;
  node.loop(rows.size, share, fork, [&](N core, Range part) {
    const Range source{rows.begin + part.begin, part.size};
    const Address<T> target = packed + part.begin * depth.size;
    operand.for_each_run(source, depth, [&]<class Stored>(const Run<Stored>& run) {
      const View<const Stored>& from = run.entries;
      const View<T> to{target + run.first * width, width, from.cols, 1, run.step * width};
      core.perform(PackWork{from.region(), to.region(), depth.size * width}, [&] {
        packer_of<T, Stored>(kernel)({from.rows, from.cols, from.row_stride, from.col_stride, width,
                                      to.col_stride, depth.size * width},
                                     from.origin.get(), to.origin.get());
      });
    });
  });
  return {packed, depth.size, depth.size, 1, width, operand.conjugated()};
}

/// A block that the micro-kernel reads where it lies.
template <class T>
Panels<T> in_place(const View<const T>& block) {
  return {block.origin, block.cols, block.row_stride, block.row_stride, block.col_stride, block.conjugated};
}

/// Packs a block row by row, for dot tiles. That is packing its transpose as one micro-panel.
template <class T, Node N, class Stored>
Panels<T> pack_rows(N& node, const Kernel<T>& kernel, const View<const Stored>& block) {
  const Index length = packed_row_length(block.cols);
  const View<const Stored> from = block.transposed();
  const View<T> to{
      node.template scratch<T>(block.rows * length), from.rows, from.cols, 1, length, block.conjugated};
  node.perform(PackWork{from.region(), to.region()}, [&] {
    packer_of<T, Stored>(kernel)(
        {from.rows, from.cols, from.row_stride, from.col_stride, from.rows, length, 0}, from.origin.get(),
        to.origin.get());
  });
  return in_place<T>(to.transposed());
}

/// Readies a block for the micro-kernel, as `plan` says. An operand in pieces is always packed.
template <class T, Node N, class Operand>
Panels<T> stage(N& node, const NestPlan& plan, const Kernel<T>& kernel, const Operand& operand, Range rows,
                Range depth, Index tile_side, bool pack) {
  if constexpr (std::is_same_v<Operand, Whole<T>>) {
    if (const Index width = operand.packed_width; width > 0) {
      const Index offset = round_up(operand.view.rows, width) * depth.begin + rows.begin * depth.size;
      return {operand.view.origin + offset, depth.size, depth.size, 1, width, operand.conjugated()};
    }
    if (!pack) return in_place(operand.view.block(rows, depth));
  }
  if constexpr (requires { operand.view; }) {
    if (plan.form == TileForm::dot) return pack_rows(node, kernel, operand.view.block(rows, depth));
  }
  return pack_block(node, kernel, operand, rows, depth, tile_side, plan.forks.any());
}

}  // namespace weft
