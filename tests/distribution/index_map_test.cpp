#include "distribution/index_map.hpp"

#include <gtest/gtest.h>

#include "distribution/gathered.hpp"
#include "tests/support/draw.hpp"

namespace weft::test {
namespace {

/// Whether every view of `map` agrees with a plain list of each index's owner.
bool deals_as(const IndexMap& map, const std::vector<Index>& owners) {
  const Index begin = draw(0, std::ssize(owners));
  const Range range{begin, draw(0, std::ssize(owners) - begin)};
  Index largest = 0;
  for (Index part = 0; part < map.parts(); ++part) {
    std::vector<Index> own, wanted, in_runs;
    for (Index index = 0; index < std::ssize(owners); ++index) {
      if (map.count(part, index) != std::ssize(own)) return false;
      if (owners[index] != part) continue;
      if (map.owner(index) != part || map.local(index) != std::ssize(own) ||
          map.index(part, std::ssize(own)) != index)
        return false;
      own.push_back(index);
      if (index >= range.begin && index < range.end()) wanted.push_back(index);
    }
    map.for_each_run(part, range, [&](const IndexRun& run) {
      for (Index item = 0; item < run.count; ++item) {
        const Index index = run.first + item * run.step;
        in_runs.push_back(own.at(run.local + item * run.local_step) == index ? index : -1);
      }
    });
    std::sort(in_runs.begin(), in_runs.end());
    if (in_runs != wanted) return false;
    largest = std::max(largest, std::ssize(own));
  }
  return map.largest_count(std::ssize(owners)) == largest;
}

TEST(IndexMap, BlockCyclicDealsBlockByBlock) {
  for_all([] {
    const Index parts = draw(1, 5);
    const Index block = draw(1, 9);
    const Index first = draw_flag() ? block : draw(1, 30);
    const Index source = draw(0, parts - 1);
    const Index offset = draw(0, 40);
    std::vector<Index> owners(static_cast<std::size_t>(first), source);
    for (Index turn = 1; owners.size() < 300; ++turn)
      owners.insert(owners.end(), block, (source + turn) % parts);
    owners.resize(static_cast<std::size_t>(offset + draw(0, 200)));
    owners.erase(owners.begin(), owners.begin() + offset);
    return deals_as(IndexMap::block_cyclic(parts, block, first, source).from(offset), owners);
  });
}

TEST(IndexMap, WeightedKeepsEveryPrefixInProportion) {
  for_all([] {
    std::vector<double> shares(static_cast<std::size_t>(draw(1, 6)));
    for (double& share : shares) share = real(draw(1, 20));
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    const Index extent = draw(1, 300);
    const IndexMap map = IndexMap::weighted(shares, extent);
    std::vector<Index> owners;
    for (Index index = 0; index < 2 * extent; ++index) {
      owners.push_back(map.owner(index));
      for (Index part = 0; part < map.parts() && index < extent; ++part) {
        if (real(map.count(part, index) + 1) < real(index) * shares[part] / total) return false;
      }
    }
    return deals_as(map, owners);
  });
}

TEST(Gathered, HoldsKInTheOrderOfItsSenders) {
  const auto order = [](const IndexMap& senders) {
    std::vector<Index> ks(6);
    Gathered<float>{View<const float>::column_major({}, 1, 6), 0, senders}.for_each_run(
        {0, 1}, {0, 6}, [&](const auto& run) {
          for (Index item = 0; item < run.entries.cols; ++item)
            ks.at(run.entries.at(0, item).offset) = run.first + item * run.step;
        });
    return ks;
  };
  EXPECT_EQ(order(IndexMap(3)), (std::vector<Index>{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(order(IndexMap(2)), (std::vector<Index>{0, 2, 4, 1, 3, 5}));
  EXPECT_EQ(order(IndexMap::block_cyclic(2, 2, 1, 1)), (std::vector<Index>{1, 2, 5, 0, 3, 4}));
}

}  // namespace
}  // namespace weft::test
