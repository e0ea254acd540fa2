// The analytical blocking model of Low, Igual, Smith and Quintana-Ortí, in the form that LLVM Polly uses.
#pragma once

#include <functional>

#include "model/machine.hpp"

namespace weft {

struct TileShape {
  Index mr = 1;
  Index nr = 1;

  constexpr bool operator==(const TileShape&) const = default;
};

/// The smallest tile that keeps the FMA pipelines full. Its vectors run along mr, as the kernels' do.
TileShape latency_tile(const CoreSpec& core, const Dtype& dtype);

/// The latency tile, grown while the registers last and `acceptable` agrees. The model knows nothing of issue
/// width, and a larger tile spends fewer instructions on loads.
TileShape register_tile(const CoreSpec& core, const Dtype& dtype,
                        const std::function<bool(const TileShape&)>& acceptable);

/// The vector registers that a tile's accumulators and one step's operands take.
Index registers_needed(const TileShape& tile, const CoreSpec& core, const Dtype& dtype);

/// The depth at which a micro-panel of B stays in `l1` while micro-panels of A stream through.
constexpr Index analytical_kc(const TileShape& tile, const CacheSpec& l1, Index element_bytes) {
  // The model needs three ways. With fewer, share the whole cache out in the same proportions.
  const Index ways = l1.ways > 2 ? l1.ways : 4;
  const Index ways_for_a = (ways - 1) * tile.mr / (tile.mr + tile.nr);
  const Index kc = ways_for_a > 0 ? ways_for_a * (l1.bytes / ways) / (tile.mr * element_bytes)
                                  : (ways - 1) * (l1.bytes / ways) / ((tile.mr + tile.nr) * element_bytes);
  return std::max<Index>(kc, 1);
}

/// The same for a scratchpad, which holds the next micro-panels too while they arrive.
Index scratchpad_kc(const TileShape& tile, Index scratchpad_bytes, Index element_bytes);

/// What one micro-kernel call needs of a scratchpad L1.
Index scratchpad_bytes_needed(const TileShape& tile, Index kc, Index element_bytes);

/// How many rows of a kc-deep packed block stay in `cache`, beside a way for each of the other operands.
constexpr Index analytical_rows(Index kc, const CacheSpec& cache, Index element_bytes) {
  const Index ways = cache.ways > 2 ? cache.ways : 4;
  return std::max<Index>((ways - 2) * (cache.bytes / ways) / (kc * element_bytes), 1);
}

}  // namespace weft
