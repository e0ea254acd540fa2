#include "gemm/level3/shares.hpp"

namespace weft {
namespace {

void deal(const Outline& whole, Block block, Index threads, Index unit, std::vector<Block>& blocks) {
  const Outline loose = whole.block(block.rows, block.cols);
  if (loose.rows == 0 || loose.cols == 0 || loose.is_empty()) return;
  const Range rows = loose.rows_in({0, loose.cols});
  const Range cols = loose.transposed().rows_in({0, loose.rows});
  block = {{block.rows.begin + rows.begin, rows.size}, {block.cols.begin + cols.begin, cols.size}};
  if (threads == 1) return blocks.push_back(block);
  // Threads that share columns also share the cache lines at their border.
  const bool by_cols = 2 * cols.size >= rows.size;
  const Outline band = loose.block(rows, cols);
  const Index fewer = threads / 2;
  const Index cut = columns_with(real(fewer) / real(threads), by_cols ? band : band.transposed(), unit);
  Block rest = block;
  (by_cols ? block.cols : block.rows).size = cut;
  Range& after = by_cols ? rest.cols : rest.rows;
  after = {after.begin + cut, after.size - cut};
  deal(whole, block, fewer, unit, blocks);
  deal(whole, rest, threads - fewer, unit, blocks);
}

}  // namespace

Index columns_with(double share, const Outline& band, Index unit) {
  const auto work = [&](Index first) {
    const Range cols = trip_at(first, unit, band.cols);
    return real(cols.size * (band.rows_in(cols).size + 2 * unit));
  };
  double left = 0;
  for (Index first = 0; first < band.cols; first += unit) left += share * work(first);
  Index count = 0;
  for (; count < band.cols && 2 * left > work(count); count += unit) left -= work(count);
  return std::min(count, band.cols);
}

std::vector<Block> deal_blocks(const Outline& band, Index threads, Index unit) {
  std::vector<Block> blocks;
  blocks.reserve(static_cast<std::size_t>(threads));
  deal(band, {{0, band.rows}, {0, band.cols}}, threads, unit, blocks);
  return blocks;
}

}  // namespace weft
