// What limits a product on the host, and so decides its loops.
#pragma once

#include "gemm/host.hpp"
#include "gemm/traits.hpp"

namespace weft {

/// So few rows, columns or terms reuse the rest too little to repay packing it, or to hide fetching it.
inline constexpr Index few = 48;

enum class Regime {
  cached,   ///< everything is in L2 already
  tall,     ///< A streams past a narrow B
  wide,     ///< B streams past a flat A
  deep,     ///< both stream, into a small C
  general,  ///< BLIS's own case
};

inline Regime regime_of(const ProductLayout& layout, Index element_bytes, const HostCaches& caches) {
  const Shape& shape = layout.shape;
  // The more a product reuses, the less it minds spilling a little into L3.
  const Index near = (std::min({shape.m, shape.n, shape.k}) < few ? 1 : 2) * caches.l2.bytes;
  if (shape.elements() * static_cast<double>(element_bytes) <= static_cast<double>(near))
    return Regime::cached;
  if (layout.a.packed && layout.b.packed) return Regime::general;
  if (shape.n <= few) return shape.m <= few ? Regime::deep : Regime::tall;
  return shape.m <= few ? Regime::wide : Regime::general;
}

}  // namespace weft
