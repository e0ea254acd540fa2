#include <gtest/gtest.h>

#include "distribution/gathered.hpp"
#include "distribution/native.hpp"
#include "tests/support/draw.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/simulation.hpp"

namespace weft::test {
namespace {

template <class T>
void on_threads(const Product<T>& product, std::optional<GridShape> grid, const PlanRequest& request) {
  NativeRun<T>(product, *supported_kernels<T>().front(), {draw(1, 4), grid, request})();
}

Machine draw_machine() {
  Machine machine = redefine();
  machine.grid = draw_grid();
  machine.cores_per_node = draw(1, 5);
  machine.noc.topology = draw_flag() ? Topology::torus : Topology::mesh;
  machine.dram.channels = draw(1, 3);
  machine.local.bytes = 4 << 20;
  return machine;
}

TEST(IndexMap, DealsEachIndexOnce) {
  for_all([] {
    const IndexMap map(draw(1, 7));
    const Range range{draw(0, 20), draw(0, 20)};
    Index dealt = 0;
    for (Index part = 0; part < map.parts(); ++part) {
      const IndexRun run = map.run(part, range);
      for (Index item = 0; item < run.local.size; ++item, ++dealt) {
        const Index index = run.first + item * run.step;
        if (index < range.begin || index >= range.end()) return false;
        if (map.owner(index) != part || map.local(index) != run.local.begin + item) return false;
      }
    }
    return dealt == range.size;
  });
}

TEST(Gathered, HoldsKInTheOrderOfItsSenders) {
  const auto order = [](Index senders) {
    std::vector<Index> ks;
    Gathered<float>{{}, 1, {0, 6}, IndexMap(senders)}.for_each_run({0, 1}, {0, 6}, [&](const auto& run) {
      for (Index item = 0; item < run.entries.cols; ++item) ks.push_back(run.first + item * run.step);
    });
    return ks;
  };
  EXPECT_EQ(order(3), (std::vector<Index>{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(order(2), (std::vector<Index>{0, 2, 4, 1, 3, 5}));
}

TEST(Summa, AgreesWithBlisOnThreads) {
  for_all([] {
    return with_any_type([]<class T>(T) {
      return agrees_with_blis<T>(
          draw_case(), [](const auto& product) { on_threads(product, draw_grid(), draw_request(true)); });
    });
  });
}

TEST(Summa, AgreesWithBlisInTheSimulator) {
  for_all([] {
    return with_any_type([]<class T>(T) {
      return agrees_with_blis<T>(
          draw_case(), [](const auto& product) { simulate(draw_machine(), product, draw_request(true)); });
    });
  });
}

TEST(Summa, AgreesWithBlisWhenStreamedThroughTinyMemories) {
  for_all([] {
    Machine machine = draw_machine();
    machine.local.bytes = draw(600, 4000);
    return agrees_with_blis<float>(draw_case(), [&](const auto& product) { simulate(machine, product); });
  });
}

TEST(Summa, KcPinsTheBitsEverywhere) {
  for_all([] {
    return with_any_type([]<class T>(T) {
      Case spec = draw_case();
      spec.values = Values::real;
      const auto pinned = [kc = draw(1, 40)](bool for_grid) {
        PlanRequest request = draw_request(for_grid);
        request.kc = kc;
        if (request.panel) request.panel = kc * draw(1, 3);
        return request;
      };
      const Operands<T> one_node(spec);
      const Operands<T> threads(spec);
      const Operands<T> simulated(spec);
      on_threads(one_node.product(), {}, pinned(false));
      on_threads(threads.product(), draw_grid(), pinned(true));
      simulate(draw_machine(), simulated.product(), pinned(true));
      return one_node.c.same_bits(threads.c) && one_node.c.same_bits(simulated.c);
    });
  });
}

TEST(Summa, TimingOnlyGivesTheSameCounts) {
  for_all([] {
    const Machine machine = draw_machine();
    const PlanRequest request = draw_request(true);
    const Operands<float> operands(draw_case());
    const sim::Counters full = simulate(machine, operands.product(), request);
    const sim::Counters timed = simulate(machine, operands.product(), request, sim::Mode::timing_only);
    const auto available = static_cast<double>(full.cycles * machine.cores());
    return full.cycles == timed.cycles && full.traffic.local == timed.traffic.local &&
           full.time.total() <= available * (1 + 1e-9) &&
           full.time.compute >= operands.product().shape().multiply_adds();
  });
}

}  // namespace
}  // namespace weft::test
