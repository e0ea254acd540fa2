// The tables of tile instances, for each instruction set. Compiled once for each WEFT_ELEMENT type.
#include <utility>

#include "gemm/kernel.hpp"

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

/// Three quarters of the registers accumulate; the rest hold a column of A and an entry of B.
constexpr int max_cols(int vectors) {
  return std::min(registers * 3 / 4 / vectors, registers / 2) / parts_of<T>;
}

template <class D, int Vectors, int... Cols>
constexpr TileRow<T> make_row(std::integer_sequence<int, Cols...> /*from zero*/) {
  return {sizeof...(Cols), {nullptr, &Tile<T, D, Vectors, Cols + 1>::run...}};
}

template <class D, int Vectors>
constexpr TileRow<T> tile_row = make_row<D, Vectors>(std::make_integer_sequence<int, max_cols(Vectors)>{});

template <int... Vectors>
constexpr Kernel<T> make_kernel(std::integer_sequence<int, Vectors...> /*from zero*/) {
  Kernel<T> kernel{.name = name,
                   .lanes = lanes,
                   .tile = {max_vectors * lanes, max_cols(max_vectors)},
                   .max_rows = max_vectors * lanes,
                   .pack = &pack<T>};
  const std::array by_vectors{&tile_row<Full, Vectors + 1>...};
  for (Index rows = 1; rows <= kernel.max_rows; ++rows) kernel.by_rows[rows] = by_vectors[(rows - 1) / lanes];
  return kernel;
}

constexpr Kernel<T> kernel = make_kernel(std::make_integer_sequence<int, max_vectors>{});

}  // namespace
}  // namespace weft::HWY_NAMESPACE

#if HWY_ONCE
namespace weft {

template <>
std::vector<const Kernel<WEFT_ELEMENT>*> supported_kernels<WEFT_ELEMENT>() {
  using Candidate = std::pair<std::int64_t, const Kernel<WEFT_ELEMENT>*>;
  const std::initializer_list<Candidate> candidates{
      {HWY_AVX3, HWY_CHOOSE_AVX3(kernel)},
      {HWY_AVX2, HWY_CHOOSE_AVX2(kernel)},
      {HWY_SSSE3, HWY_CHOOSE_SSSE3(kernel)},
      {HWY_NEON, HWY_CHOOSE_NEON(kernel)},
      {HWY_EMU128, HWY_STATIC_TARGET == HWY_EMU128 ? &HWY_STATIC_DISPATCH(kernel) : nullptr}};
  const std::int64_t supported = HWY_SUPPORTED_TARGETS | HWY_STATIC_TARGET;
  std::vector<const Kernel<WEFT_ELEMENT>*> kernels;
  for (const auto& [target, kernel] : candidates) {
    if ((supported & target) != 0 && kernel != nullptr) kernels.push_back(kernel);
  }
  return kernels;
}

}  // namespace weft
#endif
