// Builds the tables of tile instances, for the element type WEFT_ELEMENT.
// Highway includes this file once for each instruction set.
#if defined(WEFT_TABLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_TABLES_INL
#undef WEFT_TABLES_INL
#else
#define WEFT_TABLES_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "gemm/kernels/pack-inl.hpp"
#include "gemm/kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

namespace {  // each element type has a translation unit of its own

using T = WEFT_ELEMENT;
using Full = hn::ScalableTag<Real<T>>;

inline constexpr int registers = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 32 : 16;
inline constexpr int max_vectors = registers == 32 ? 4 : 3;
inline constexpr Index lanes = lanes_of<Full> / parts_of<T>;

/// Three quarters of the registers accumulate; the rest hold the operands of one step.
constexpr int max_cols(TileForm form, int vectors) {
  const int height = form == TileForm::broadcast ? vectors : max_vectors;
  return std::min(registers * 3 / 4 / height, registers / 2) / parts_of<T>;
}

template <class D, TileForm Form, int Vectors, int... Cols>
constexpr TileRow<T> make_row(std::integer_sequence<int, Cols...> /*from zero*/) {
  TileRow<T> row{sizeof...(Cols), {nullptr, &Tile<T, D, Form, Vectors, Cols + 1>::run...}};
  if constexpr (Form == TileForm::broadcast) {
    row.transpose = &Packer<T, T, hn::Repartition<Bits<T>, D>>::transpose_cached;
    row.series_by_cols = {nullptr, &Tile<T, D, Form, Vectors, Cols + 1>::run_series...};
  }
  return row;
}

template <class D, TileForm Form, int Vectors>
constexpr TileRow<T> tile_row =
    make_row<D, Form, Vectors>(std::make_integer_sequence<int, max_cols(Form, Vectors)>{});

template <TileForm Form, int... Vectors>
constexpr Tiles<T> make_tiles(std::integer_sequence<int, Vectors...> /*from zero*/) {
  constexpr Index rows_per_vector = Form == TileForm::broadcast ? lanes : 1;
  Tiles<T> tiles{.best = {max_vectors * rows_per_vector, max_cols(Form, max_vectors)}};
  const std::array by_vectors{&tile_row<Full, Form, Vectors + 1>...};
  for (Index rows = 1; rows <= tiles.best.mr; ++rows)
    tiles.by_rows[rows] = by_vectors[(rows - 1) / rows_per_vector];
  return tiles;
}

template <TileForm Form>
constexpr Tiles<T> tiles_of = make_tiles<Form>(std::make_integer_sequence<int, max_vectors>{});

}  // namespace

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
