// `weft sim`: a product on a simulated machine.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/explanation.hpp"
#include "cli/html_report.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/trace_file.hpp"
#include "cli/workload.hpp"
#include "distribution/planner.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"
#include "sim/bottleneck.hpp"
#include "sim/simulate.hpp"
#include "tune/judge.hpp"

namespace weft::cli {
namespace {

Json describe(const Traffic& traffic) {
  return {{"l1", std::llround(traffic.l1)},
          {"local", std::llround(traffic.local)},
          {"noc", std::llround(traffic.noc)},
          {"dram", std::llround(traffic.dram)}};
}

/// One product, planned and checked but not yet run.
class Simulation {
 public:
  Simulation(const Options& options, const Machine& machine, bool will_run = true)
      : options_(options),
        machine_(machine),
        problem_(options.problem),
        choice_(choose(will_run)),
        plan_(choice_.front().plan),
        schedule_(choice_.front().schedule(problem_.work())) {
    if (options.timing_only && !options.problem.out.empty()) {
      throw InputError("--timing-only computes nothing for --out to write; leave one of them out");
    }
    OutputFile::check_all({options.problem.out, options.report, options.trace});
    if (!options.timing_only) problem_.check_loadable(data_bytes());
  }

  Json run() {
    if (!options_.timing_only) problem_.load();
    std::optional<sim::Observations> observations;
    if (!options_.report.empty() || !options_.trace.empty()) observations.emplace(machine_.grid.nodes());
    const sim::Counters counters = simulate(observations ? &*observations : nullptr);
    Json report = describe_run(counters);
    add_outcome(report, options_.timing_only
                            ? Outcome{}
                            : problem_.finish(choice_.front().summation_depth(problem_.work().k)));
    report["replay"] = replay_command();
    if (options_.explain) report["candidates"] = describe_candidates(choice_, problem_.task());
    if (!options_.report.empty()) write_file(options_.report, html_report(report, machine_, *observations));
    if (!options_.trace.empty())
      write_file(options_.trace, trace_text(machine_, counters.cycles, observations->timeline));
    return report;
  }

 private:
  Choice choose(bool will_run) const {
    Choice choice = plan_for_machine(machine_, problem_.task(), options_.plan_request());
    if (will_run) tune::settle_close_call(machine_, problem_.task(), choice);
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

  Json describe_run(const sim::Counters& counters) const {
    const Dtype& dtype = problem_.dtype();
    const Shape work = problem_.work();
    const auto cycles = static_cast<double>(counters.cycles);
    const double gflops = cycles > 0 ? dtype.flops(work) / machine_.seconds(cycles) / 1e9 : 0;
    const auto busy = [&](Cycles busy_cycles) {
      return static_cast<double>(busy_cycles) / std::max(cycles, 1.0);
    };
    Json report = cli::describe(problem_);
    report.update(
        Json{{"machine", machine_.name},
             {"cycles", counters.cycles},
             {"simulated_seconds", machine_.seconds(cycles)},
             {"flops", dtype.flops(work)},
             {"gflops", gflops},
             {"peak_gflops", machine_.peak_gflops(dtype)},
             {"efficiency", gflops / machine_.peak_gflops(dtype)},
             {"bottleneck", sim::name_bottleneck(machine_, dtype, plan_, work, counters)},
             {"breakdown", breakdown_of(counters.time, cycles * static_cast<double>(machine_.cores()))},
             {"traffic", describe(counters.traffic)},
             {"traffic_bound", describe(traffic_bounds(machine_, dtype, work, plan_.placement,
                                                       problem_.reads_c(), loads_of(schedule_)))},
             {"busiest",
              {{"link", busy(counters.busiest.link)},
               {"dram", busy(counters.busiest.dram_port)},
               {"dma", busy(counters.busiest.dma)}}},
             {"micro_kernel_cycles", counters.micro_kernel_cycles},
             {"energy_joules", sim::energy_joules(machine_, counters, dtype.flops(work))},
             {"algorithm", to_text(plan_.algorithm)},
             {"grid", to_text(plan_.grid)},
             {"layers", plan_.layers},
             {"estimated_cycles", std::llround(choice_.front().estimate.cycles)},
             {"distribution", distribution_text(plan_.weighted)},
             {"place", describe_plan(to_text(plan_.placement))},
             {"block", cli::describe(plan_.nest.block)},
             {"plan", describe_plan(to_text(plan_))}});
    if (const auto& balance = schedule_.distribution().balance)
      report["shares"] = cli::describe(*balance, machine_);
    return report;
  }

  std::string replay_command() const {
    std::vector<std::string> words{"weft", "sim", options_.machine.machine};
    for (const std::string& setting : options_.machine.settings)
      words.insert(words.end(), {"--set", setting});
    for (const std::string& word : problem_.arguments()) words.push_back(word);
    if (plan_.placement != Placement{}) words.insert(words.end(), {"--place", to_text(plan_.placement)});
    words.insert(words.end(), {"--algorithm", std::string(to_text(plan_.algorithm)), "--block",
                               to_text(plan_.nest.block), "--plan", to_text(plan_)});
    if (machine_.has_unequal_nodes())
      words.insert(words.end(), {"--distribution", std::string(distribution_text(plan_.weighted))});
    if (options_.timing_only) words.emplace_back("--timing-only");
    return shell_command(words);
  }

  const Options& options_;
  const Machine& machine_;
  Problem problem_;
  Choice choice_;
  const Plan& plan_;
  Schedule schedule_;
};

void print_text(const Json& report, const Machine& machine) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  print_line("machine", machine_text(machine));
  print_line("product", fmt::format("{}, from {}", product_text(report), settings_text(report["place"])));
  print_line("plan", plan_text(report));
  if (report.contains("shares")) print_line("shares", shares_text(report["shares"]));
  print_line("blocking", settings_text(report["block"]));
  print_line("cycles",
             fmt::format("{} ({:.4g} ms)", report["cycles"].get<Index>(), 1e3 * number("simulated_seconds")));
  print_line("efficiency", fmt::format("{:.1f}% ({:.5g} of {:.5g} GFLOP/s)", 100 * number("efficiency"),
                                       number("gflops"), number("peak_gflops")));
  print_line("bottleneck", report["bottleneck"].get<std::string>());
  print_line("energy", fmt::format("{:.4g} mJ", 1e3 * number("energy_joules")));
  std::string_view label = "core time";
  for (const auto& item : report["breakdown"].items()) {
    const double share = item.value();
    const std::string bar(static_cast<std::size_t>(std::lround(40 * share)), '#');
    print_line(std::exchange(label, ""),
               fmt::format("{:<16}{:5.1f}%{}{}", item.key(), 100 * share, bar.empty() ? "" : " ", bar));
  }
  label = "traffic";
  for (const auto& item : report["traffic"].items()) {
    print_line(std::exchange(label, ""),
               fmt::format("{:<6}{:>16}   lower bound {:>10}", item.key(), format_bytes(item.value()),
                           format_bytes(report["traffic_bound"][item.key()])));
  }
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
        options,
        {[&](const Options& product) { const Simulation planned(product, machine, false); }, run, true});
  }
  const Json report = run(options);
  options.json ? print_json(report) : print_text(report, machine);
  return conclude(report);
}

}  // namespace weft::cli
