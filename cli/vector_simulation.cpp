#include "cli/vector_simulation.hpp"

#include "cli/progress_bar.hpp"
#include "cli/recording.hpp"
#include "cli/sim_report.hpp"
#include "model/plan_text.hpp"
#include "sim/bottleneck.hpp"

namespace weft::cli {
namespace {

double stored_entries(const Problem& problem) {
  const Shape work = problem.work();
  return problem.op() == Op::gemv ? work.multiply_adds() : real(work.k) * real(work.m + 1) / 2;
}

Compulsory compulsory_bytes(const Problem& problem, const Placement& placed) {
  const double bytes = real(problem.dtype().bytes());
  const double a = bytes * stored_entries(problem);
  const double x = bytes * real(problem.work().k);
  const double y = bytes * real(problem.work().m * (problem.reads_c() ? 2 : 1));
  return {a + x + (problem.work().k > 0 ? y : 0),
          (placed.a_is_local ? 0 : a) + (placed.b_is_local ? 0 : x) + (placed.c_is_local ? 0 : y),
          !placed.a_is_local};
}

}  // namespace

Json describe_streamed(const Machine& machine, const Dtype& dtype, double flops, const sim::VectorRun& run,
                       const Compulsory& bytes) {
  const sim::Bandwidth bound = sim::narrowest_on_the_way(machine, bytes.matrix_in_dram);
  const double moved = bytes.matrix_in_dram ? bytes.in_dram : bytes.all;
  const double rate = moved / std::max(real(run.counters.cycles), 1.0);
  Json report = describe_counted(machine, dtype, flops, run.counters,
                                 {.l1 = bytes.all, .local = bytes.all, .dram = bytes.in_dram},
                                 sim::name_bottleneck(machine, run.counters, run.core_limit, bound, moved));
  report["bandwidth"] = {{"bound", bound.name},
                         {"bound_bytes_per_cycle", bound.bytes_per_cycle},
                         {"bytes_per_cycle", rate},
                         {"share", rate / bound.bytes_per_cycle}};
  return report;
}

Json simulate_matvec(const Options& options, const Machine& machine, Problem& problem) {
  if (!options.deal.empty() || options.explain)
    throw InputError("--deal and --explain are for GEMM; leave them or --op out");
  const MatVecTask task =
      visit(problem.dtype(), [&]<class T>(T) { return sim::task_of(problem.matvec<T>()); });
  const MatVecPlan plan = plan_matvec(machine, task, options.plan_request());
  options.check_outputs();
  if (!options.timing_only) {
    problem.check_loadable(real(machine.grid.nodes()) * real(plan.buffer_bytes(task)));
    problem.load();
  }
  Recording recording(options, machine);
  const sim::VectorRun run = visit(problem.dtype(), [&]<class T>(T) {
    ProgressBar bar("simulating", stored_entries(problem));
    return sim::simulate(machine, plan, problem.matvec<T>(),
                         options.timing_only ? sim::Mode::timing_only : sim::Mode::with_data,
                         {bar.counter(), recording.observations()});
  });
  std::vector<std::string> replay = replay_words(options, problem, plan.placement);
  replay.insert(replay.end(), {"--plan", to_text(plan)});
  if (options.timing_only) replay.emplace_back("--timing-only");
  Json report = describe(problem);
  report.update(Json{{"machine", machine.name},
                     {"grid", to_text(plan.grid)},
                     {"place", describe_plan(to_text(plan.placement))},
                     {"plan", describe_plan(to_text(plan))},
                     {"replay", shell_command(replay)}});
  report.update(describe_streamed(machine, problem.dtype(), problem.flops(), run,
                                  compulsory_bytes(problem, plan.placement)));
  add_outcome(report, options.timing_only ? Outcome{} : problem.finish(sweep_depth(problem.work().k)));
  recording.write(report);
  return report;
}

}  // namespace weft::cli
