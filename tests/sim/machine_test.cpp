#include <gtest/gtest.h>

#include "model/error.hpp"
#include "sim/fabric.hpp"
#include "tests/support/simulation.hpp"

namespace weft::test {
namespace {

constexpr Shape cube{256, 256, 256};

TEST(Fabric, TorusTakesTheShortWayRound) {
  EXPECT_EQ(sim::Fabric(redefine()).hops(0, 15), 2);
  EXPECT_EQ(sim::Fabric(redefine({"noc.topology=mesh"})).hops(0, 15), 6);
}

TEST(Fabric, MessagesQueueOnlyOnSharedLinks) {
  sim::Fabric fabric(redefine({"noc.topology=mesh"}));
  const sim::Train train = fabric.train_of(640);
  EXPECT_EQ(train.occupancy, 10 * (64 + 8) / 8);
  EXPECT_EQ(fabric.send(1, 2, train, {}).tail, train.occupancy + fabric.latency(1, 2));
  EXPECT_EQ(fabric.send(2, 1, train, {}).tail, train.occupancy + fabric.latency(2, 1));
  EXPECT_GT(fabric.send(0, 3, train, {}).tail, 2 * train.occupancy);
  EXPECT_EQ(fabric.traffic_bytes(), 5 * 640);
}

TEST(Channel, ALaterTransferTakesTheCyclesThatAreStillFree) {
  Channel channel;
  EXPECT_EQ(channel.pass({0, 10, 10}, 5, 0).tail, 15);
  EXPECT_EQ(channel.pass({1, 2, 2}, 4, 0).tail, 6);
  EXPECT_EQ(channel.pass({2, 3, 3}, 6, 0).tail, 17);
}

TEST(Machine, DramBytesCrossTheLinksToTheirChannel) {
  // Of the four nodes, one is at the channel, two are a hop away and one is two hops away.
  const Machine machine = redefine({"grid.rows=2", "grid.cols=2", "dram.channels=1"});
  EXPECT_EQ(time_of(machine, {64, 64, 64}).traffic.noc, 4 * (2 * 64 * 64 + (1 + 1 + 2) * 3 * 32 * 32));
}

TEST(Machine, ChannelsOnOneRouterMakeAHotSpot) {
  const auto busiest_link = [](const char* positions) {
    return time_of(redefine({"noc.topology=mesh", "dram.channels=4", positions}), cube, "", "", "")
        .busiest.link;
  };
  EXPECT_GT(busiest_link("dram.positions=0:0,0:0,0:0,0:0"),
            1.3 * busiest_link("dram.positions=0:1,1:1,2:1,3:1"));
}

TEST(Machine, FewerRoundsWinWhenLatencyRules) {
  const Machine machine =
      redefine({"grid.rows=8", "grid.cols=8", "noc.interface_cycles=5000", "noc.multicast=true"});
  const auto cycles = [&](const char* plan) { return time_of(machine, {64, 64, 64}, "", plan).cycles; };
  EXPECT_LT(cycles("collective=doubling"), cycles("collective=ring"));
  EXPECT_LT(cycles("collective=multicast"), cycles("collective=doubling"));
}

TEST(Machine, ALocalCacheThatOverflowsGoesToDram) {
  const Machine cached = redefine({"local.kind=cache", "local.size=64 KiB"});
  const sim::Counters fitting = time_of(cached, {512, 512, 512});
  const sim::Counters overflowing = time_of(cached, {512, 512, 512}, "kc=512", "tile_m=128,tile_n=128");
  EXPECT_GT(overflowing.traffic.dram, 2 * fitting.traffic.dram);
  EXPECT_GT(overflowing.cycles, 1.3 * fitting.cycles);
}

TEST(Machine, TooCoarseAForkLeavesCoresIdle) {
  EXPECT_GT(time_of(redefine(), cube, "mc=48", "forks=ic").cycles,
            2 * time_of(redefine(), cube, "mc=16", "forks=ic").cycles);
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
  EXPECT_GT(time_of(one_node, {32, 32, 1024}, "kc=512").time.memory(),
            1.4 * time_of(one_node, {32, 32, 1024}, "kc=128").time.memory());
}

TEST(Machine, ForksPayOnlyWhenTasksOutweighTheirLaunch) {
  const auto cycles = [](const char* launch, const char* forks) {
    return time_of(redefine({launch}), cube, "mr=4,nr=4,kc=128,mc=64,nc=64",
                   fmt::format("order=n,tile_m=64,tile_n=64,{}", forks))
        .cycles;
  };
  EXPECT_LT(2 * cycles("orchestrator.launch_cycles=40", "forks=ir"),
            cycles("orchestrator.launch_cycles=40", "forks=none"));
  EXPECT_GT(cycles("orchestrator.launch_cycles=9000", "forks=ir"),
            cycles("orchestrator.launch_cycles=9000", "forks=none"));
}

TEST(Machine, LoopOrderDoesNotTurnTheVectors) {
  const Machine vectors = redefine({"core.vector_bytes=64"});
  EXPECT_EQ(time_of(vectors, cube, "kc=64", "order=m,tile_m=64,tile_n=64").time.compute,
            time_of(vectors, cube, "kc=64", "order=n,tile_m=64,tile_n=64").time.compute);
}

TEST(Machine, ChoosesTheRestOfAPlanToSuit) {
  const auto cycles = [](const char* block, const char* plan) {
    return time_of(redefine(), cube, block, plan).cycles;
  };
  EXPECT_EQ(cycles("kc=256", ""), cycles("kc=100000", ""));
  EXPECT_LT(cycles("", "panel=131"), 1.2 * cycles("", ""));
  EXPECT_LT(cycles("", "forks=ic"), 1.2 * cycles("", ""));
}

TEST(Machine, MoreHardwareIsNotSlower) {
  for (const auto& [less, more] : {std::pair("core.registers=256", "core.registers=4096"),
                                   {"core.vector_bytes=256", "core.vector_bytes=1024"}}) {
    EXPECT_LT(time_of(redefine({more}), cube).cycles, 1.1 * time_of(redefine({less}), cube).cycles) << more;
  }
  EXPECT_LT(time_of(redefine({"node.cores=64"}), cube).cycles,
            time_of(redefine({"node.cores=16"}), cube).cycles);
}

TEST(Machine, RefusesWhatCannotFit) {
  EXPECT_THROW(time_of(redefine(), {2048, 2048, 2048}, "", "tile_m=512,tile_n=512"), InputError);
  EXPECT_THROW(time_of(redefine({"local.size=100"}), cube), InputError);
  EXPECT_THROW(time_of(redefine({"dram.size=512 KiB"}), cube), InputError);
  EXPECT_THROW(time_of(redefine({"l1.kind=scratchpad"}), cube, "kc=256"), InputError);
  EXPECT_THROW(time_of(redefine(), {2048, 2048, 2048}, "", "", "a=local"), InputError);
  EXPECT_THROW(time_of(redefine(), cube, "kc=16", "panel=40"), InputError);
}

}  // namespace
}  // namespace weft::test
