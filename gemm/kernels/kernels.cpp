// GEMM's kernel, for each instruction set. Compiled once for each WEFT_ELEMENT type.
#include "gemm/kernel.hpp"
#include "gemm/kernels/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/kernels/kernels.cpp"
#include <hwy/foreach_target.h>

#include "gemm/kernels/merge-inl.hpp"
#include "gemm/kernels/tables-inl.hpp"

namespace weft::HWY_NAMESPACE {
namespace {

constexpr std::string_view name = HWY_TARGET == HWY_AVX3    ? "avx512"
                                  : HWY_TARGET == HWY_AVX2  ? "avx2"
                                  : HWY_TARGET == HWY_SSSE3 ? "ssse3"
                                  : HWY_TARGET == HWY_NEON  ? "neon"
                                                            : "portable";

template <int... Cols>
constexpr TileRow<T> make_strips(std::integer_sequence<int, Cols...> /*from zero*/) {
  return {sizeof...(Cols),
          {nullptr, &Tile<T, Full, TileForm::broadcast, max_vectors, Cols + 1>::run_strip...}};
}

constexpr TileRow<T> strips =
    make_strips(std::make_integer_sequence<int, max_cols(TileForm::broadcast, max_vectors)>{});

/// A short column takes a narrow vector, which straddles fewer cache lines and runs into fewer other columns.
template <class D>
constexpr void add_narrow_tiles(Tiles<T>& tiles) {
  if constexpr (lanes_of<D> * bytes_of < Real < T >>> 16) {
    using Half = hn::Half<D>;
    for (Index rows = 1; rows <= lanes_of<Half> / parts_of<T>; ++rows) {
      tiles.by_rows[rows] = &tile_row<Half, TileForm::broadcast, 1>;
    }
    add_narrow_tiles<Half>(tiles);
  }
}

constexpr Tiles<T> broadcast_tiles() {
  Tiles<T> tiles = tiles_of<TileForm::broadcast>;
  add_narrow_tiles<Full>(tiles);
  tiles.strips = &strips;
  return tiles;
}

constexpr Kernel<T> kernel{name,  lanes, broadcast_tiles(), tiles_of<TileForm::dot>, &pack<T>,
                           false, 1,     &merge<T>};

}  // namespace
}  // namespace weft::HWY_NAMESPACE

#if HWY_ONCE
WEFT_DEFINE_SUPPORTED(Kernel<WEFT_ELEMENT>, kernel)
#endif
