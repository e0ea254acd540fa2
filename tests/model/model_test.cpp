#include <gtest/gtest.h>

#include "model/blocking.hpp"
#include "model/core_cost.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/simulation.hpp"

namespace weft::test {
namespace {

constexpr CoreSpec sandy_bridge{32, 1, 8, 4, 2, 16};
constexpr CoreSpec scalar_core{4, 1, 4, 1, 1, 32};
constexpr CacheSpec l1{32 << 10, 8, 64};
constexpr CacheSpec l2{256 << 10, 8, 64};

TEST(Blocking, MatchesBlisOnSandyBridge) {
  EXPECT_EQ(latency_tile(sandy_bridge, dtype_of<double>), (TileShape{8, 4}));
  EXPECT_EQ(analytical_kc({8, 4}, l1, 8), 256);
  EXPECT_EQ(analytical_kc({4, 8}, l1, 8), 256);
  EXPECT_EQ(analytical_rows(256, l2, 8), 96);
  EXPECT_EQ(latency_tile(sandy_bridge, dtype_of<float>), (TileShape{8, 8}));
  EXPECT_EQ(analytical_kc({8, 8}, l1, 4), 384);
  EXPECT_EQ(analytical_rows(384, l2, 4), 128);
}

TEST(Blocking, FitsCachesOfFewWays) {
  for (const Index ways : {1, 2, 3}) {
    for (const TileShape tile : {TileShape{4, 4}, {1, 16}}) {
      const Index kc = analytical_kc(tile, {8 << 10, ways, 32}, 4);
      EXPECT_GT(kc, 16);
      EXPECT_LE(kc * (tile.mr + tile.nr) * 4, 8 << 10);
    }
  }
}

TEST(Blocking, GrowsTheTileWhileRegistersLast) {
  EXPECT_EQ(register_tile(scalar_core, dtype_of<float>, [](const TileShape&) { return true; }),
            (TileShape{4, 4}));
}

TEST(CoreCost, SpillsCost) {
  const auto cycles_per_fma = [](Index side) {
    const TileWork work{{side, side, 64}, true, {}, {}, {}};
    return core_cost(work, redefine(), dtype_of<float>).cycles / work.shape.multiply_adds();
  };
  EXPECT_LT(cycles_per_fma(4), cycles_per_fma(2));
  EXPECT_LT(cycles_per_fma(4), cycles_per_fma(8));
}

TEST(EvenStep, NeverPassesTheLimitOrAddsATrip) {
  for_all([] {
    const Index unit = draw(1, 9);
    const Index limit = unit * draw(1, 30);
    const Index extent = draw(1, 1000);
    const Index step = even_step(extent, limit, unit);
    return step <= limit && ceil_div(extent, step) == ceil_div(extent, limit);
  });
}

TEST(PlanText, ReadsWhatItWrites) {
  const Plan plan{
      Algorithm::layered, {2, 3}, 4, false, {{3, 5, 7, 11, 13}, Order::m, {.ic = true, .ir = true}},
      {17, 19, 14},       2};
  const PlanRequest read = parse_plan_request(to_text(plan.nest.block), to_text(plan));
  EXPECT_EQ((Plan{*parse_algorithm(to_text(plan.algorithm)),
                  *read.grid,
                  *read.layers,
                  parse_weighted(distribution_text(plan.weighted)),
                  {{*read.mr, *read.nr, *read.kc, *read.mc, *read.nc}, *read.order, *read.forks},
                  {*read.tile_m, *read.tile_n, *read.panel},
                  *read.lookahead}),
            plan);
}

TEST(PlanText, RefusesBadValues) {
  for (const char* block : {"kc=0", "kc=-1", "kc", "kc=1.5", "kx=4", "kc=99999999999999999999"}) {
    EXPECT_THROW(parse_plan_request(block, ""), InputError) << block;
  }
  EXPECT_THROW(parse_plan_request("", "forks=pc"), InputError);
}

}  // namespace
}  // namespace weft::test
