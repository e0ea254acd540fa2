#include "gemm/level3/shares.hpp"

#include <gtest/gtest.h>

#include "tests/support/draw.hpp"

namespace weft::test {
namespace {

Outline draw_triangle(Index side) {
  return Outline::of({{}, side, side}, draw_flag() ? Triangle::lower : Triangle::upper);
}

TEST(Shares, HoldEachEntryOnce) {
  for_all([] {
    const Index side = draw(1, 90);
    const Index threads = draw(1, 70);
    const Outline triangle = draw_triangle(side);
    const std::vector<Block> blocks = deal_blocks(triangle, threads, Index{1} << draw(0, 4));
    std::vector<int> left(side * side);
    for_each_entry(triangle, [&](Index i, Index j) { ++left[i + j * side]; });
    for (const Block& block : blocks) {
      for_each_entry(triangle.block(block.rows, block.cols),
                     [&](Index i, Index j) { --left[block.rows.begin + i + (block.cols.begin + j) * side]; });
    }
    return std::ssize(blocks) <= threads && std::ranges::count(left, 0) == side * side;
  });
}

TEST(Shares, AreEvenIfTheTriangleIsLarge) {
  for_all([] {
    const Index side = draw(2000, 4000);
    const Index threads = draw(2, 64);
    const Outline triangle = draw_triangle(side);
    return std::ranges::all_of(deal_blocks(triangle, threads, 4), [&](const Block& block) {
      const Outline share = triangle.block(block.rows, block.cols);
      Index entries = 0;
      for (Index col = 0; col < share.cols; ++col) entries += share.rows_in({col, 1}).size;
      return real(entries * threads) < 1.1 * real(side * (side + 1)) / 2;
    });
  });
}

}  // namespace
}  // namespace weft::test
