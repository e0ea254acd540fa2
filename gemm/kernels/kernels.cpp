// The tables of tile instances, for each instruction set. Compiled once for each WEFT_ELEMENT type.
#include <utility>

#include "gemm/kernel.hpp"
#include "gemm/kernels/cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/kernels/kernels.cpp"
#include <hwy/foreach_target.h>

#include "gemm/kernels/pack-inl.hpp"
#include "gemm/kernels/tile-inl.hpp"

namespace weft::HWY_NAMESPACE {
namespace {

using T = WEFT_ELEMENT;
using Full = hn::ScalableTag<Real<T>>;

constexpr int registers = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 32 : 16;
constexpr int max_vectors = registers == 32 ? 4 : 3;
constexpr Index lanes = lanes_of<Full> / parts_of<T>;

constexpr std::string_view name = HWY_TARGET == HWY_AVX3    ? "avx512"
                                  : HWY_TARGET == HWY_AVX2  ? "avx2"
                                  : HWY_TARGET == HWY_SSSE3 ? "ssse3"
                                  : HWY_TARGET == HWY_NEON  ? "neon"
                                                            : "portable";

/// Three quarters of the registers accumulate; the rest hold the operands of one step.
constexpr int max_cols(TileForm form, int vectors) {
  const int height = form == TileForm::dot ? max_vectors : vectors;
  return std::min(registers * 3 / 4 / height, registers / 2) / parts_of<T>;
}

template <class D, TileForm Form, int Vectors, int... Cols>
constexpr TileRow<T> make_row(std::integer_sequence<int, Cols...> /*from zero*/) {
  return {sizeof...(Cols),
          {nullptr, &Tile<T, D, Form, Vectors, Cols + 1>::run...},
          &Packer<T, hn::Repartition<Bits<T>, D>>::transpose_cached};
}

template <class D, TileForm Form, int Vectors>
constexpr TileRow<T> tile_row =
    make_row<D, Form, Vectors>(std::make_integer_sequence<int, max_cols(Form, Vectors)>{});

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

template <TileForm Form, int... Vectors>
constexpr Tiles<T> make_tiles(std::integer_sequence<int, Vectors...> /*from zero*/) {
  constexpr Index rows_per_vector = Form == TileForm::dot ? 1 : lanes;
  Tiles<T> tiles{.best = {max_vectors * rows_per_vector, max_cols(Form, max_vectors)}};
  const std::array by_vectors{&tile_row<Full, Form, Vectors + 1>...};
  for (Index rows = 1; rows <= tiles.best.mr; ++rows)
    tiles.by_rows[rows] = by_vectors[(rows - 1) / rows_per_vector];
  if constexpr (Form == TileForm::broadcast) {
    add_narrow_tiles<Full>(tiles);
    tiles.strips = &strips;
  }
  return tiles;
}

constexpr auto heights = std::make_integer_sequence<int, max_vectors>{};
constexpr Kernel<T> kernel{name, lanes, make_tiles<TileForm::broadcast>(heights),
                           make_tiles<TileForm::dot>(heights), &pack<T>};

}  // namespace
}  // namespace weft::HWY_NAMESPACE

#if HWY_ONCE
namespace weft {

template <>
std::span<const Kernel<WEFT_ELEMENT>* const> supported_kernels<WEFT_ELEMENT>() {
  // Each of these instruction sets includes the ones after it.
#if HWY_ARCH_X86_64 && HWY_STATIC_TARGET > HWY_SSSE3  // a higher bit is a lesser target
  static constexpr std::array kernels{&N_AVX3::kernel, &N_AVX2::kernel, &N_SSSE3::kernel,
                                      &HWY_STATIC_DISPATCH(kernel)};
  return std::span(kernels).subspan(x86_levels_missing());
#else
  static constexpr std::array kernels{&HWY_STATIC_DISPATCH(kernel)};
  return kernels;
#endif
}

}  // namespace weft
#endif
