// One node's program for a sparse product. It exchanges nothing with the others: its rows, and the lines of
// x that they meet, come from DRAM.
#pragma once

#include "distribution/row_deal.hpp"
#include "distribution/streaming.hpp"

namespace weft {

/// `product` has x and y as its b and c.
template <class T, StreamingGrid G>
void multiply_dealt_rows(G& grid, const RowDeal<T>& deal, const Product<T>& product) {
  auto node = grid.node();
  const Address<T> y_room = node.template scratch<T>(deal.most_rows);
  const Address<T> x_room = node.template scratch<T>(deal.most_cols);
  const std::array slots{node.template scratch<T>(deal.tile_bytes / bytes_of<T>),
                         node.template scratch<T>(deal.tile_bytes / bytes_of<T>)};
  for (const auto& block : deal.by_node[grid.number()]) {
    const View<T> home = product.c.block(block.rows, {0, 1});
    const auto y = View<T>::column_major(y_room, home.rows, 1);
    T beta = product.beta;
    if (beta != T{0}) grid.wait(grid.fetch(Role::c, y.rows, [=] { copy(home, y); }));
    if (product.alpha == T{0})
      grid.compute(node, NodeJob{std::nullopt, [&](auto team) { scale(team, beta, y); }});
    for (const auto& panel : std::span(block.panels).first(product.alpha == T{0} ? 0 : block.panels.size())) {
      const Index addresses = ceil_div(std::ssize(panel.runs) * 8, bytes_of<T>);  // the DMA engine's list
      const auto window = grid.fetch(Role::b, panel.cols + addresses, [&] {
        Address<T> to = x_room;
        for (const Range& run : panel.runs) {
          copy(product.b.block(run, {0, 1}), View<T>::column_major(to, run.size, 1));
          to = to + run.size;
        }
      });
      const auto segments_of = [&](Index tile) {
        return panel.matrix.segments().subspan(panel.tiles[tile].begin, panel.tiles[tile].size);
      };
      const auto bytes_in = [](std::span<const PlacedSegment> tile) {
        return tile.back().bytes_before + tile.back().bytes - tile.front().bytes_before;
      };
      const auto fetch = [&](Index tile, Index slot) {
        return grid.fetch(Role::a, bytes_in(segments_of(tile)) / bytes_of<T>,
                          [segments = segments_of(tile), room = slots[slot]] {
                            auto* to = reinterpret_cast<std::byte*>(room.get());
                            for (const Segment& segment : segments)
                              to = std::copy_n(segment.data, segment.bytes, to);
                          });
      };
      const auto multiply = [&](Index tile, Index slot) {
        const SparseProduct<T> part{product.alpha, segments_of(tile), x_room, beta, y, slots[slot]};
        grid.compute(node, NodeJob{std::nullopt, [&](auto team) { part.run(team); },
                                   Range{slots[slot].buffer, bytes_in(part.a)}, real(bytes_in(part.a))});
      };
      stream(
          grid, std::ssize(panel.tiles), 1, fetch, [&] { grid.wait(window); }, multiply);
      beta = 1;
    }
    grid.wait(grid.store(Role::c, y.rows, [=] { copy(y, home); }));
  }
}

}  // namespace weft
