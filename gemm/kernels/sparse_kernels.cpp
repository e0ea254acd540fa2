// The sparse product's kernel, for each instruction set. Compiled once for each WEFT_ELEMENT type.
#include <bit>
#include <utility>

#include "gemm/kernels/cpu.hpp"
#include "gemm/sparse/sparse_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/kernels/sparse_kernels.cpp"
#include <hwy/foreach_target.h>

#include "gemm/kernels/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {
namespace {

using T = WEFT_ELEMENT;

template <bool Wide>
[[gnu::flatten]] void multiply_rows(const Segment& segment, const std::byte* data, const T* x, T* sums) {
  const Index sliced = (segment.diagonal.count + segment.gathered.count) * slice_bytes / bytes_of<T>;
  if (segment.gathered.count > 0 || sliced + segment.plain.count < segment.rows.size)
    std::fill_n(sums, segment.rows.size, T{});
  StripReader<T> reader(segment, data, x, sums);
  for (Index left = segment.diagonal.count; left > 0; --left) reader.diagonal_slice();
  for (Index left = segment.gathered.count; left > 0; --left) reader.gathered_slice<Wide>();
  for (Index left = segment.plain.count; left > 0; --left) reader.plain_row<Wide>();
}

template <int Side, bool Padded>
[[gnu::flatten]] void multiply_blocks(const Segment& segment, const std::byte* data, const T* x, T* sums) {
  StripReader<T> reader(segment, data, x, sums);
  for (Index left = segment.blocked.count; left > 0; --left) reader.block_row<Side, Padded>();
}

using Function = decltype(SparseKernel<T>::multiply);

/// By the side of a block, which is 0 if there are none.
template <std::size_t... Which>
constexpr auto make_functions(std::index_sequence<Which...> /*of the sides*/) {
  std::array<std::array<Function, 2>, block_sides.back() + 1> all{
      {{&multiply_rows<false>, &multiply_rows<true>}}};
  ((all[block_sides[Which]] = {&multiply_blocks<block_sides[Which], false>,
                               &multiply_blocks<block_sides[Which], true>}),
   ...);
  return all;
}

void multiply(const Segment& segment, const std::byte* data, const T* x, T* sums) {
  static constexpr auto functions = make_functions(std::make_index_sequence<block_sides.size()>{});
  functions[segment.side][(segment.side == 0 ? segment.wide : segment.padded) ? 1 : 0](segment, data, x,
                                                                                       sums);
}

constexpr SparseKernel<T> sparse{&multiply};

}  // namespace
}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
WEFT_DEFINE_SUPPORTED(SparseKernel<WEFT_ELEMENT>, sparse)
#endif
