#include <gtest/gtest.h>

#include "distribution/native.hpp"
#include "distribution/summa.hpp"
#include "distribution/thread_grid.hpp"
#include "tests/distribution/family.hpp"
#include "tests/support/simulation.hpp"

namespace weft::test {
namespace {

template <class T>
void on_threads(const Product<T>& product, std::optional<GridShape> grid, const PlanRequest& request) {
  NativeRun<T>(product, *supported_kernels<T>().front(), {draw(1, 4), grid, request})();
}

TEST(Family, AgreesWithBlisOnThreads) {
  for_all([] {
    return family_agrees_with_blis(
        draw_grid(), false,
        []<class T>(const Machine& machine, const Candidate& candidate, const Product<T>& product) {
          const Schedule schedule = candidate.schedule(product.shape());
          const Index threads = draw(1, 3);
          ThreadGrid::run(
              machine.grid.nodes(), threads, schedule.footprint(threads, bytes_of<T>).total(), nullptr,
              [&](ThreadGrid& grid) { summa(grid, schedule, *supported_kernels<T>().front(), product); });
        });
  });
}

TEST(Family, AgreesWithBlisInTheSimulator) {
  for_all([] {
    return family_agrees_with_blis(
        draw_grid(), false, [](const Machine& machine, const Candidate& candidate, const auto& product) {
          simulate(machine, candidate, product);
        });
  });
}

TEST(Summa, AgreesWithBlisAsPlannedForThreads) {
  for_all([] {
    return with_any_type([]<class T>(T) {
      PlanRequest request = draw_request(true);
      if (draw_flag()) request.algorithm = Algorithm(draw(0, 3));
      return agrees_with_blis<T>(draw_case(),
                                 [&](const auto& product) { on_threads(product, draw_grid(), request); });
    });
  });
}

TEST(Summa, EachAlgorithmGivesTheSameBitsOnThreadsAndInTheSimulator) {
  for_all([] {
    Case spec = draw_case();
    spec.values = Values::real;
    const Operands<float> threads(spec);
    const Operands<float> simulated(spec);
    const Machine machine = draw_machine(draw_grid());
    const Candidate candidate = draw_candidate(machine, task_of(threads.product()), false);
    const Schedule schedule = candidate.schedule(threads.product().shape());
    simulate(machine, candidate, simulated.product());
    ThreadGrid::run(machine.grid.nodes(), 1, schedule.footprint(1, 4).total(), nullptr,
                    [&](ThreadGrid& grid) {
                      summa(grid, schedule, *supported_kernels<float>().front(), threads.product());
                    });
    return threads.c.same_bits(simulated.c);
  });
}

TEST(Summa, AgreesWithBlisWhenStreamedThroughTinyMemories) {
  for_all([] {
    Machine machine = draw_machine(draw_grid());
    machine.local.bytes = draw(600, 4000);
    machine.core.matrix_side = 0;
    PlanRequest request;
    if (machine.local.bytes > 2500) request.algorithm = Algorithm(draw(0, 3));
    return agrees_with_blis<float>(draw_case(),
                                   [&](const auto& product) { simulate(machine, product, request); });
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
      simulate(draw_machine(draw_grid()), simulated.product(), pinned(true));
      return one_node.c.same_bits(threads.c) && one_node.c.same_bits(simulated.c);
    });
  });
}

TEST(Summa, TimeDependsOnNeitherTheDataNorTheRun) {
  for_all([] {
    const Machine machine = draw_machine(draw_grid());
    const PlanRequest request = draw_machine_request();
    const Operands<float> operands(draw_case());
    const sim::Counters full = simulate(machine, operands.product(), request);
    const sim::Counters timed = simulate(machine, operands.product(), request, sim::Mode::timing_only);
    return full.cycles == timed.cycles && full.traffic.local == timed.traffic.local &&
           full.time.total() == timed.time.total();
  });
}

TEST(Summa, NeverBeatsThePeakOrATrafficBound) {
  for_all([] {
    Machine machine = draw_machine(draw_grid());
    const bool tight = draw_flag();
    if (tight) machine.local.bytes = 32 << 10;
    const PlanRequest request = tight ? PlanRequest{} : draw_machine_request();
    const Operands<double> operands(draw_case(tight ? 400 : 70));
    const Product<double> product = operands.product();
    const Candidate best = plan_for_machine(machine, task_of(product), request).front();
    const sim::Counters counted = simulate(machine, best, product, sim::Mode::timing_only);
    const Traffic least = traffic_bounds(machine, dtype_of<double>, product.shape(), request.placement,
                                         product.beta != 0, loads_of(best.schedule(product.shape())));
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
    Machine machine = draw_machine(draw_grid());
    machine.noc.topology = Topology::torus;
    machine.local.kind = MemoryKind::scratchpad;
    machine.speeds.clear();
    const Shape shape{draw(1, 200), draw(1, 200), draw(1, 200)};
    const char* const plan =
        draw_flag() ? "collective=ring,tile_m=200,tile_n=200" : "collective=multicast,tile_m=200,tile_n=200";
    const Index words =
        (machine.grid.cols - 1) * shape.m * shape.k + (machine.grid.rows - 1) * shape.n * shape.k;
    const Traffic traffic = time_of(machine, shape, "", plan, "a=local,b=local,c=local").traffic;
    return traffic.noc == static_cast<double>(4 * words) && traffic.dram == 0;
  });
}

/// Stationary A fetches nothing of A, and reduce-scatters each row of C's partial sums over c nodes.
TEST(Summa, StationaryAMovesOnlyBAndC) {
  const Machine row = redefine({"grid.rows=1", "grid.cols=3"});
  PlanRequest request = parse_plan_request("", "grid=1x3,tile_m=60,panel=30");
  request.algorithm = Algorithm::a;
  request.placement = {true, true, true};
  // A third of B is where it is needed already, and every other node is one link away.
  EXPECT_EQ(time_of(row, {60, 12, 90}, request).traffic.noc, 4 * (90 * 12 * 2 / 3 + 2 * 60 * 12));
}

TEST(Summa, LayersMoveFarLessForADeepProduct) {
  const Machine machine = redefine({"grid.rows=8", "grid.cols=8"});
  const Shape deep{64, 64, 65536};
  EXPECT_LT(2 * time_of(machine, deep, PlanRequest{}).traffic.noc, time_of(machine, deep).traffic.noc);
}

}  // namespace
}  // namespace weft::test
