#include <gtest/gtest.h>

#include "model/error.hpp"
#include "sim/fabric.hpp"
#include "tests/support/simulation.hpp"

namespace weft::test {
namespace {

constexpr Shape cube{256, 256, 256};

TEST(Fabric, TorusTakesTheShortWayRound) {
  NetworkSpec spec{Topology::torus, 8, 2, 64, 8};
  EXPECT_EQ(sim::Fabric({4, 4}, spec).hops(0, 15), 2);
  spec.topology = Topology::mesh;
  EXPECT_EQ(sim::Fabric({4, 4}, spec).hops(0, 15), 6);
}

TEST(Fabric, MessagesQueueOnlyOnSharedLinks) {
  sim::Fabric fabric({2, 4}, {Topology::mesh, 8, 2, 64, 8});
  constexpr sim::Cycles wire = 10 * (64 + 8) / 8;
  EXPECT_EQ(fabric.send(0, 2, 640, {}).tail, wire + 4);
  EXPECT_EQ(fabric.send(2, 1, 640, {}).tail, wire + 2);
  EXPECT_EQ(fabric.send(1, 2, 640, {}).tail, 2 * wire + 4);
  EXPECT_EQ(fabric.traffic_bytes(), 4 * 640);
}

TEST(Machine, ReadsEachOperandOnceWhenAllFits) {
  EXPECT_EQ(time_of(redefine(), {100, 90, 80}).traffic.dram, 4 * (100 * 80 + 80 * 90 + 100 * 90));
}

TEST(Machine, ReadsOperandsAgainForEachTile) {
  EXPECT_EQ(time_of(redefine(), cube, "", "tile_m=32,tile_n=16").traffic.dram, 4 * 256 * 256 * (4 + 2 + 1));
}

TEST(Machine, LookaheadHidesTransfers) {
  EXPECT_LT(time_of(redefine(), cube, "kc=32", "panel=32,lookahead=1").cycles,
            time_of(redefine(), cube, "kc=32", "panel=32,lookahead=0").cycles);
}

TEST(Machine, BlockingPastL1Misses) {
  const Machine one_node = redefine({"grid.rows=1", "grid.cols=1"});
  EXPECT_GT(time_of(one_node, {32, 32, 1024}, "kc=512").time.memory,
            1.4 * time_of(one_node, {32, 32, 1024}, "kc=128").time.memory);
}

TEST(Machine, ForksPayOnlyWhenTasksOutweighTheirLaunch) {
  const auto cycles = [](const char* launch, const char* forks) {
    return time_of(redefine({launch}), cube, "", forks).cycles;
  };
  EXPECT_LT(2 * cycles("orchestrator.launch_cycles=40", "forks=ir"),
            cycles("orchestrator.launch_cycles=40", "forks=none"));
  EXPECT_GT(cycles("orchestrator.launch_cycles=9000", "forks=ir"),
            cycles("orchestrator.launch_cycles=9000", "forks=none"));
}

TEST(Machine, LoopOrderDoesNotTurnTheVectors) {
  const Machine vectors = redefine({"core.vector_bytes=64"});
  EXPECT_EQ(time_of(vectors, cube, "", "order=m").time.compute,
            time_of(vectors, cube, "", "order=n").time.compute);
}

TEST(Machine, ChoosesTheRestOfAPlanToSuit) {
  const auto cycles = [](const char* block, const char* plan) {
    return time_of(redefine(), cube, block, plan).cycles;
  };
  EXPECT_EQ(cycles("kc=256", ""), cycles("kc=100000", ""));
  EXPECT_LT(cycles("", "panel=131"), 1.2 * cycles("", ""));
  EXPECT_LT(cycles("", "forks=ic"), 1.2 * cycles("", ""));
}

TEST(Machine, RefusesWhatCannotFit) {
  EXPECT_THROW(time_of(redefine(), {2048, 2048, 2048}, "", "tile_m=512,tile_n=512"), InputError);
  EXPECT_THROW(time_of(redefine({"local.size=100"}), cube), InputError);
  EXPECT_THROW(time_of(redefine({"dram.size=512 KiB"}), cube), InputError);
  EXPECT_THROW(time_of(redefine(), cube, "kc=16", "panel=40"), InputError);
}

}  // namespace
}  // namespace weft::test
