// `weft sim`: a product on a simulated machine.
#include "cli/commands.hpp"
#include "cli/explanation.hpp"
#include "cli/html_report.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/sim_report.hpp"
#include "cli/trace_file.hpp"
#include "cli/workload.hpp"
#include "distribution/planner.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "sim/simulate.hpp"
#include "tune/judge.hpp"

namespace weft::cli {
namespace {

/// One product, planned and checked but not yet run.
class Simulation {
 public:
  Simulation(const Options& options, const Machine& machine, bool will_run = true)
      : options_(options),
        machine_(machine),
        problem_(options.problem),
        choice_(choose(will_run)),
        schedule_(choice_.front().schedule(problem_.work())) {
    if (options.timing_only && !options.problem.out.empty()) {
      throw InputError("--timing-only computes nothing for --out to write; leave one of them out");
    }
    options.check_outputs();
    if (!options.timing_only) problem_.check_loadable(data_bytes());
  }

  Json run() {
    if (!options_.timing_only) problem_.load();
    std::optional<sim::Observations> observations;
    if (!options_.report.empty() || !options_.trace.empty()) observations.emplace(machine_.grid.nodes());
    const sim::Counters counters = simulate(observations ? &*observations : nullptr);
    Json report = describe_simulated(options_, machine_, problem_, choice_.front(), counters);
    if (!options_.timing_only)
      add_outcome(report, problem_.finish(choice_.front().summation_depth(problem_.work().k)));
    if (options_.explain) report["candidates"] = describe_candidates(choice_, problem_.timed_task());
    if (!options_.report.empty()) write_file(options_.report, html_report(report, machine_, *observations));
    if (!options_.trace.empty())
      write_file(options_.trace, trace_text(machine_, counters.cycles, observations->timeline));
    return report;
  }

 private:
  Choice choose(bool will_run) const {
    Choice choice = plan_for_machine(machine_, problem_.timed_task(), options_.plan_request());
    if (will_run) tune::settle_close_call(machine_, problem_.timed_task(), choice, default_threads());
    return choice;
  }

  double data_bytes() const {
    return real(machine_.grid.nodes()) *
           real(schedule_.footprint(machine_.cores_per_node, problem_.dtype().bytes()).blocks());
  }

  sim::Counters simulate(sim::Observations* observations) const {
    return visit(problem_.dtype(), [&]<class T>(T) {
      const Kernel<T>& kernel = *supported_kernels<T>().front();
      sim::Session session(machine_, schedule_, problem_.dtype(), KernelTraits(kernel),
                           options_.timing_only ? sim::Mode::timing_only : sim::Mode::with_data);
      ProgressBar bar("simulating", problem_.work().multiply_adds());
      session.progress = bar.counter();
      session.observations = observations;
      return sim::simulate(session, kernel, problem_.product<T>());
    });
  }

  const Options& options_;
  const Machine& machine_;
  Problem problem_;
  Choice choice_;
  Schedule schedule_;
};

void print_text(const Json& report, const Machine& machine) {
  print_planned(report, machine);
  print_counted(report);
  print_line("check", outcome_text(report));
  print_line("replay", report["replay"].get<std::string>());
  print_candidates(report);
}

}  // namespace

int sim_command(const Options& options) {
  const Machine machine = load_machine(options.machine);
  const auto run = [&](const Options& product) { return Simulation(product, machine).run(); };
  if (!options.workload.empty()) {
    return run_workload(
        options, {[&](const Options& product) { const Simulation planned(product, machine, false); }, run,
                  LayerRunner::Kind::simulated});
  }
  const Json report = run(options);
  options.json ? print_json(report) : print_text(report, machine);
  return conclude(report);
}

}  // namespace weft::cli
