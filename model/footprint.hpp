// How much of a node's memory a plan takes.
#pragma once

#include "model/plan.hpp"

namespace weft {

/// Every buffer starts on a multiple of this, so that no vector load from it straddles a cache line.
inline constexpr Index buffer_alignment = 64;

constexpr Index buffer_bytes(Index elements, Index element_bytes) {
  return round_up(elements * element_bytes, buffer_alignment);
}

/// A micro-panel is as wide as the tile, unless that is far more than there is to pack.
constexpr Index panel_width(Index tile_side, Index rows) {
  return std::min(tile_side, std::max<Index>(rows, 64));
}

/// For a dot tile, a block is packed row by row, and each row starts on a cache line.
constexpr Index packed_row_length(Index depth) { return round_up(depth, 16); }

constexpr Index packed_elements(TileForm form, Index rows, Index depth, Index tile_side) {
  if (form == TileForm::dot) return rows * packed_row_length(depth);
  return round_up(rows, panel_width(tile_side, rows)) * depth;
}

/// The packed blocks of the five loops on `shape`. A block packed inside a fork exists once for each core.
constexpr Index packing_bytes(const NestPlan& plan, const Shape& shape, Index cores, Index element_bytes) {
  if (plan.order == Order::m) {
    return packing_bytes(plan.mirrored(), shape.transposed(), cores, element_bytes);
  }
  const Blocking& block = plan.block;
  const Index depth = std::min(block.kc, shape.k);
  const auto block_bytes = [&](Index rows, Index tile_side) {
    return buffer_bytes(packed_elements(plan.form, rows, depth, tile_side), element_bytes);
  };
  const Index a = plan.pack.a ? block_bytes(std::min(block.mc, shape.m), block.mr) : 0;
  const Index b = plan.pack.b ? block_bytes(std::min(block.nc, shape.n), block.nr) : 0;
  if (plan.forks.jc && shape.n > block.nc) return cores * (a + b);
  if (plan.forks.ic && shape.m > block.mc) return cores * a + b;
  return a + b;
}

/// What one node holds while it runs eSUMMA, in the order of its memory.
struct Footprint {
  Index c = 0;
  Index a = 0;
  Index b = 0;
  Index packing = 0;
  Index messages = 0;  ///< that wait to be added up or put in place

  constexpr Index blocks() const { return c + a + b; }
  constexpr Index total() const { return blocks() + packing + messages; }
};

}  // namespace weft
