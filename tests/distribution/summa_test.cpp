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
  machine.noc.multicast = true;
  for (LayerSpec* layer : {&machine.l1, &machine.local})
    layer->kind = draw_flag() ? MemoryKind::cache : MemoryKind::scratchpad;
  if (!machine.l1.is_cache()) machine.l1.bytes = 256 << 10;
  if (draw(0, 3) == 3) {
    machine.core.matrix_side = draw(1, 8);
    machine.core.matrix_flops_per_cycle = 64;
  }
  return machine;
}

PlanRequest for_simulator(PlanRequest request) {
  request.collective = draw_from(std::array{Collective::ring, Collective::doubling, Collective::multicast});
  request.placement = {draw_flag(), draw_flag(), draw_flag()};
  return request;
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
      return agrees_with_blis<T>(draw_case(), [](const auto& product) {
        simulate(draw_machine(), product, for_simulator(draw_request(true)));
      });
    });
  });
}

TEST(Summa, AgreesWithBlisWhenStreamedThroughTinyMemories) {
  for_all([] {
    Machine machine = draw_machine();
    machine.local.bytes = draw(600, 4000);
    machine.core.matrix_side = 0;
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

TEST(Summa, TimeDependsOnNeitherTheDataNorTheRun) {
  for_all([] {
    const Machine machine = draw_machine();
    const PlanRequest request = for_simulator(draw_request(true));
    const Operands<float> operands(draw_case());
    const sim::Counters full = simulate(machine, operands.product(), request);
    const sim::Counters timed = simulate(machine, operands.product(), request, sim::Mode::timing_only);
    return full.cycles == timed.cycles && full.traffic.local == timed.traffic.local &&
           full.time.total() == timed.time.total();
  });
}

TEST(Summa, NeverBeatsThePeakOrATrafficBound) {
  for_all([] {
    Machine machine = draw_machine();
    const bool tight = draw_flag();
    if (tight) machine.local.bytes = 32 << 10;
    const PlanRequest request = tight ? PlanRequest{} : for_simulator(draw_request(true));
    const Operands<double> operands(draw_case(tight ? 400 : 70));
    const Product<double> product = operands.product();
    const sim::Counters counted = simulate(machine, product, request, sim::Mode::timing_only);
    const Traffic least =
        traffic_bounds(machine, dtype_of<double>, product.shape(), request.placement, product.beta != 0);
    const Traffic& traffic = counted.traffic;
    return counted.time.total() <= static_cast<double>(counted.cycles * machine.cores()) * (1 + 1e-9) &&
           counted.time.compute * machine.core.flops_per_cycle(dtype_of<double>) >=
               dtype_of<double>.flops(product.shape()) &&
           traffic.l1 >= least.l1 && traffic.local >= least.local && traffic.noc >= least.noc &&
           traffic.dram >= least.dram;
  });
}

/// Stationary C moves (c − 1)mk + (r − 1)nk words, and on a torus each crosses one link.
TEST(Summa, NetworkBytesEqualTheClosedForm) {
  for_all([] {
    Machine machine = draw_machine();
    machine.noc.topology = Topology::torus;
    machine.local.kind = MemoryKind::scratchpad;
    const Shape shape{draw(1, 200), draw(1, 200), draw(1, 200)};
    const char* const plan = draw_flag() ? "collective=ring" : "collective=multicast";
    const Index words =
        (machine.grid.cols - 1) * shape.m * shape.k + (machine.grid.rows - 1) * shape.n * shape.k;
    const Traffic traffic = time_of(machine, shape, "", plan, "a=local,b=local,c=local").traffic;
    return traffic.noc == static_cast<double>(4 * words) && traffic.dram == 0;
  });
}

}  // namespace
}  // namespace weft::test
