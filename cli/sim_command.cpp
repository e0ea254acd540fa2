// `weft sim`: a product on a simulated machine.
#include "cli/commands.hpp"
#include "cli/explanation.hpp"
#include "cli/progress_bar.hpp"
#include "cli/recording.hpp"
#include "cli/sim_report.hpp"
#include "cli/vector_simulation.hpp"
#include "cli/workload.hpp"
#include "distribution/planner.hpp"
#include "gemm/threads.hpp"
#include "gemm/widened.hpp"
#include "model/error.hpp"
#include "sim/simulate.hpp"
#include "tune/judge.hpp"

namespace weft::cli {
namespace {

/// One product, planned and checked but not yet run.
class Simulation {
 public:
  Simulation(const Options& options, const Machine& machine, Problem problem, bool will_run = true)
      : options_(options),
        machine_(machine),
        problem_(std::move(problem)),
        deal_(deal()),
        choice_(deal_ ? deal_->choice
                      : plan_for_machine(machine, problem_.timed_task(), options.plan_request())) {
    options.check_outputs();
    if (!options.timing_only) problem_.check_loadable(data_bytes());
    if (will_run && !deal_)
      tune::settle_close_call(machine, problem_.timed_task(), choice_, default_threads());
  }

  Json run() {
    if (!options_.timing_only) problem_.load();
    Recording recording(options_, machine_);
    const sim::Counters counters = simulate(recording.observations());
    Json report = describe_simulated(options_, machine_, problem_, choice_.front(), counters, batch());
    if (!options_.timing_only)
      add_outcome(report, problem_.finish(choice_.front().summation_depth(problem_.work().k)));
    if (options_.explain) report["candidates"] = describe_candidates(choice_, problem_.timed_task());
    recording.write(report);
    return report;
  }

 private:
  std::optional<BatchDeal> deal() const {
    std::optional<Worker> asked;
    if (!options_.deal.empty())
      asked = static_cast<Worker>(parse_choice(options_.deal, worker_names, "--deal"));
    if (const auto count = problem_.batch())
      return deal_batch(machine_, problem_.timed_task(), *count, options_.plan_request(), asked);
    if (asked) throw InputError("--deal is for the problems of a batch; add --batch N, or leave it out");
    return {};
  }

  const BatchDeal* batch() const { return deal_ ? &*deal_ : nullptr; }

  double data_bytes() const {
    const Dtype& dtype = problem_.dtype();
    const Footprint held =
        sim::held_by_node(machine_, choice_.front().schedule(problem_.work()), dtype, batch());
    const double on_chip = real(machine_.grid.nodes()) * real(held.blocks());
    return std::max(on_chip,
                    widened_bytes(dtype, problem_.operand_elements() + on_chip / real(dtype.bytes())));
  }

  sim::Counters simulate(sim::Observations* observations) const {
    const Schedule schedule = choice_.front().schedule(problem_.work());
    ProgressBar bar("simulating", problem_.multiply_adds());
    sim::Counters counters;
    const auto run = [&]<class T>(const Batch<T>& products) {
      const Kernel<T>& kernel = *supported_kernels<T>().front();
      sim::Session session(machine_, schedule, problem_.dtype(), KernelTraits(kernel),
                           options_.timing_only ? sim::Mode::timing_only : sim::Mode::with_data, batch());
      session.progress = bar.counter();
      session.observations = observations;
      const auto product = [&](Index index) { return products[options_.timing_only ? 0 : index]; };
      counters = deal_ ? sim::simulate_batch<T>(session, kernel, product)
                       : sim::simulate<T>(session, kernel, product(0));
    };
    visit_any(problem_.dtype(), [&]<class T>(T) {
      options_.timing_only ? run(problem_.products<Accumulator<T>>())
                           : in_accumulator_type(problem_.products<T>(), run);
    });
    return counters;
  }

  const Options& options_;
  const Machine& machine_;
  Problem problem_;
  std::optional<BatchDeal> deal_;
  Choice choice_;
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
  const auto run = [&](const Options& product) {
    Problem problem(product.problem);
    return problem.is_matvec() ? simulate_matvec(product, machine, problem)
                               : Simulation(product, machine, std::move(problem)).run();
  };
  if (!options.workload.empty()) {
    return run_workload(options, {[&](const Options& product) {
                                    const Simulation planned(product, machine, Problem(product.problem),
                                                             false);
                                  },
                                  run, LayerRunner::Kind::simulated});
  }
  const Json report = run(options);
  options.json ? print_json(report) : print_text(report, machine);
  return conclude(report);
}

}  // namespace weft::cli
