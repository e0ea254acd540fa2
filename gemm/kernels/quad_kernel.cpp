// The tile for binary128, which no CPU's vectors hold.
//
// Software floating point normalises and rounds after every multiply and every add. This tile instead sums a
// stretch of k in one 128-bit integer, whose scale is set by the stretch's largest term, and rounds once.
// Each term is cut off at 2⁻¹¹⁶ of the largest or less, so two or more terms stay within the classical bound.
// Whatever is subnormal, infinite, NaN or near the ends of the range is left to software floating point.
#include <bit>

#include "gemm/kernel.hpp"

namespace weft {
namespace {

using Word = std::uint64_t;
__extension__ using Wide = unsigned __int128;
__extension__ using SignedWide = __int128;

constexpr Index side = 16;
constexpr Index stretch = 64;  // so many products of 120 bits fit beside a sign

constexpr int fraction_bits = 112;
constexpr int bias = 16383;
constexpr int top_exponent = 0x7fff;
constexpr int spare_bits = 11;             // significands are shifted up to 124 bits
constexpr int product_point = 118;         // the upper half of a product of two ones is 2 to this power
constexpr int zero_exponent = -(1 << 20);  // so that a zero is never the largest term
constexpr int odd_exponent = 1 << 24;      // so that an odd number always is

/// A stretch of a row of A, or of a column of B.
struct Decoded {
  void read(const f128* from, Index step, Index count) {
    for (Index p = 0; p < count; ++p) {
      const auto bits = std::bit_cast<Wide>(from[p * step]);
      const int biased = static_cast<int>(bits >> fraction_bits) & top_exponent;
      const bool is_zero = bits << 1 == 0;
      const Wide fraction = bits & ((Wide{1} << fraction_bits) - 1);
      const Wide significand = is_zero ? 0 : (fraction | Wide{1} << fraction_bits) << spare_bits;
      high[p] = static_cast<Word>(significand >> 64);
      low[p] = static_cast<Word>(significand);
      exponent[p] = is_zero ? zero_exponent : biased == 0 || biased == top_exponent ? odd_exponent : biased;
      sign[p] = static_cast<std::int8_t>(static_cast<SignedWide>(bits) >> 127);
    }
  }

  std::array<Word, stretch> high, low;
  std::array<int, stretch> exponent;
  std::array<std::int8_t, stretch> sign;  // 0 or −1
};

/// Nothing, if the sum must be left to software floating point.
std::optional<f128> integer_sum(const Decoded& a, const Decoded& b, Index count) {
  int largest = 2 * zero_exponent;
#pragma omp simd reduction(max : largest)
  for (Index p = 0; p < count; ++p) largest = std::max(largest, a.exponent[p] + b.exponent[p]);
  if (largest < 0) return f128{0};
  const int unit_exponent = largest - bias - product_point;  // biased, of the integer's last bit
  if (count == 1 || unit_exponent < 1 || unit_exponent + 128 >= top_exponent) return {};
  Wide sum = 0;
  Word negatives = 0;
  for (Index p = 0; p < count; ++p) {
    const Wide product = Wide{a.high[p]} * b.high[p] + (static_cast<Word>(Wide{a.high[p]} * b.low[p] >> 64) +
                                                        static_cast<Word>(Wide{a.low[p]} * b.high[p] >> 64));
    const int shift = std::min(largest - a.exponent[p] - b.exponent[p], 127);
    const auto sign = static_cast<Word>(std::int64_t{a.sign[p] ^ b.sign[p]});
    sum += product >> shift ^ (Wide{sign} << 64 | sign);
    negatives -= sign;
  }
  sum += negatives;
  if (sum == 0) return f128{0};
  const auto rounded = static_cast<f128>(static_cast<SignedWide>(sum));
  return std::bit_cast<f128>(std::bit_cast<Wide>(rounded) +
                             (static_cast<Wide>(unit_exponent - bias) << fraction_bits));
}

f128 plain_sum(const f128* a, Index a_step, const f128* b, Index b_step, Index count) {
  f128 sum = *a * *b;
  for (Index p = 1; p < count; ++p) sum += a[p * a_step] * b[p * b_step];
  return sum;
}

/// It takes any strides, so it serves for both forms.
void tile(const TileArgs<f128>& args, const f128* a, const f128* b, f128* c, Index rows, Index cols) {
  std::array<std::array<f128, side>, side> sums;
  std::array<Decoded, side> columns;
  Decoded row;
  for (Index p = 0; p < args.depth; p += stretch) {
    const Index count = std::min(stretch, args.depth - p);
    const auto b_at = [&](Index j) { return b + j * args.b_stride + p * args.b_step; };
    for (Index j = 0; j < cols; ++j) columns[j].read(b_at(j), args.b_step, count);
    for (Index i = 0; i < rows; ++i) {
      const f128* const a_row = a + i * args.a_stride + p * args.a_step;
      row.read(a_row, args.a_step, count);
      for (Index j = 0; j < cols; ++j) {
        const std::optional<f128> quick = integer_sum(row, columns[j], count);
        const f128 sum = quick ? *quick : plain_sum(a_row, args.a_step, b_at(j), args.b_step, count);
        sums[j][i] = p == 0 ? sum : sums[j][i] + sum;
      }
    }
  }
  const bool scales_sum = args.alpha != 1;
  const bool scales_c = args.beta != 1;
  const bool reads_c = args.beta != 0;
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      f128& entry = c[i + j * args.c_stride];
      const f128 sum = scales_sum ? args.alpha * sums[j][i] : sums[j][i];
      entry = reads_c ? sum + (scales_c ? args.beta * entry : entry) : sum;
    }
  }
}

void pack(const PackArgs& args, const f128* from, f128* to) {
  for (Index first = 0; first < args.rows; first += args.width, to += args.panel_stride) {
    for (Index p = 0; p < args.depth; ++p) {
      for (Index i = 0; i < std::min(args.width, args.rows - first); ++i)
        to[i + p * args.step] = from[(first + i) * args.row_stride + p * args.col_stride];
    }
  }
}

void transpose(const f128* from, Index row_stride, Index rows, Index depth, f128* to, Index step) {
  pack({rows, depth, row_stride, 1, rows, step, 0}, from, to);
}

constexpr TileRow<f128> tile_row = [] {
  TileRow<f128> row{side, {}, &transpose};
  row.by_cols.fill(&tile);
  return row;
}();

constexpr Tiles<f128> tiles = [] {
  Tiles<f128> all{{side, side}};
  all.by_rows.fill(&tile_row);
  return all;
}();

// The planners see a tile as four vectors tall.
constexpr Kernel<f128> kernel{"integer", side / 4, tiles, tiles, &pack, false, 64};

}  // namespace

template <>
std::span<const Kernel<f128>* const> supported<Kernel<f128>>() {
  static constexpr std::array only{&kernel};
  return only;
}

}  // namespace weft
