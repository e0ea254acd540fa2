#include "model/blocking.hpp"

#include <array>
#include <cmath>

namespace weft {

TileShape latency_tile(const CoreSpec& core, const Dtype& dtype) {
  const Index lanes = std::max<Index>(core.vector_bytes / dtype.bytes(), 1);
  const Index in_flight = lanes * core.fma_latency_cycles * core.fma_units;
  const auto side = static_cast<Index>(std::ceil(std::sqrt(static_cast<double>(in_flight))));
  const Index mr = round_up(side, lanes);
  return {mr, ceil_div(in_flight, mr)};
}

Index registers_needed(const TileShape& tile, const CoreSpec& core, const Dtype& dtype) {
  const Index vectors = ceil_div(tile.mr * dtype.bytes(), std::max(core.vector_bytes, dtype.real_bytes));
  // A matrix engine keeps only its accumulators there.
  if (core.has_matrix_engine()) return ceil_div(tile.mr * tile.nr * dtype.bytes(), core.vector_bytes);
  return tile.nr * vectors + vectors + dtype.parts;
}

TileShape register_tile(const CoreSpec& core, const Dtype& dtype,
                        const std::function<bool(const TileShape&)>& acceptable) {
  const auto fits = [&](const TileShape& tile) {
    return registers_needed(tile, core, dtype) <= core.registers;
  };
  const bool engine = core.has_matrix_engine();
  const Index lanes = engine ? 1 : std::max<Index>(core.vector_bytes / dtype.bytes(), 1);
  TileShape tile = engine ? TileShape{core.matrix_side, core.matrix_side} : latency_tile(core, dtype);
  while (!engine && !fits(tile) && tile.nr > 1) --tile.nr;
  for (;;) {
    // A step loads mr / lanes vectors and nr scalars: double whichever are fewer.
    std::array<TileShape, 2> grown{{{tile.mr, 2 * tile.nr}, {2 * tile.mr, tile.nr}}};
    if (tile.nr > tile.mr / lanes) std::swap(grown[0], grown[1]);
    if (!fits(grown[0])) return tile;
    const auto* const next = std::find_if(
        grown.begin(), grown.end(), [&](const TileShape& shape) { return fits(shape) && acceptable(shape); });
    if (next == grown.end()) return tile;
    tile = *next;
  }
}

Index scratchpad_kc(const TileShape& tile, Index scratchpad_bytes, Index element_bytes) {
  return std::max<Index>((scratchpad_bytes / element_bytes - tile.mr * tile.nr) / (2 * (tile.mr + tile.nr)),
                         1);
}

Index scratchpad_bytes_needed(const TileShape& tile, Index kc, Index element_bytes) {
  return (2 * (tile.mr + tile.nr) * kc + tile.mr * tile.nr) * element_bytes;
}

}  // namespace weft
