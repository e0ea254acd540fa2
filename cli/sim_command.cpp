// `weft sim`: a product on a simulated machine.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
#include "distribution/planner.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"
#include "sim/simulate.hpp"

namespace weft::cli {
namespace {

std::string replay_command(const Options& options, const Problem& problem, const Plan& plan) {
  std::vector<std::string> words{"weft", "sim", options.machine.machine};
  for (const std::string& setting : options.machine.settings) words.insert(words.end(), {"--set", setting});
  for (const std::string& word : problem.arguments()) words.push_back(word);
  words.insert(words.end(),
               {"--algorithm", "c", "--block", to_text(plan.nest.block), "--plan", to_text(plan)});
  if (options.timing_only) words.emplace_back("--timing-only");
  return shell_command(words);
}

Json breakdown_of(const sim::Counters& counters, Index cores) {
  const double available = static_cast<double>(counters.cycles) * static_cast<double>(cores);
  const auto share = [&](double cycles) { return available > 0 ? cycles / available : 0; };
  const sim::CoreTime& time = counters.time;
  return {{"compute", share(time.compute)},
          {"pack", share(time.pack)},
          {"memory", share(time.memory)},
          {"network", share(time.network)},
          {"synchronisation", share(time.synchronisation)},
          {"idle", std::max(1 - share(time.total()), 0.0)}};
}

Json describe_run(const Machine& machine, const Dtype& dtype, double flops, const sim::Counters& counters) {
  const double seconds = machine.seconds(static_cast<double>(counters.cycles));
  const double gflops = seconds > 0 ? flops / seconds / 1e9 : 0;
  const sim::Traffic& traffic = counters.traffic;
  return {{"machine", machine.name},
          {"cycles", counters.cycles},
          {"simulated_seconds", seconds},
          {"gflops", gflops},
          {"peak_gflops", machine.peak_gflops(dtype)},
          {"efficiency", gflops / machine.peak_gflops(dtype)},
          {"breakdown", breakdown_of(counters, machine.cores())},
          {"traffic",
           {{"l1", std::llround(traffic.l1)},
            {"local", std::llround(traffic.local)},
            {"noc", std::llround(traffic.noc)},
            {"dram", std::llround(traffic.dram)}}},
          {"energy_joules", sim::energy_joules(machine, counters, flops)}};
}

void print_text(const Json& report, const Machine& machine, const Problem& problem, const Plan& plan,
                const Outcome& outcome) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  print_line("machine", fmt::format("{}: {} nodes of {} cores at {} MHz", machine.name, to_text(machine.grid),
                                    machine.cores_per_node, machine.clock_mhz));
  print_line("product", product_text(problem));
  print_line("plan", fmt::format("eSUMMA2D-C, {}", to_text(plan)));
  print_line("blocking", to_text(plan.nest.block));
  print_line("cycles",
             fmt::format("{} ({:.4g} ms)", report["cycles"].get<Index>(), 1e3 * number("simulated_seconds")));
  print_line("efficiency", fmt::format("{:.1f}% ({:.4g} of {:.4g} GFLOP/s)", 100 * number("efficiency"),
                                       number("gflops"), number("peak_gflops")));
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
    print_line(std::exchange(label, ""), fmt::format("{:<6}{:>16}", item.key(), format_bytes(item.value())));
  }
  print_line("check", outcome_text(outcome));
  print_line("replay", report["replay"].get<std::string>());
}

}  // namespace

int sim_command(const Options& options) {
  if (options.timing_only && !options.problem.out.empty()) {
    throw InputError("--timing-only computes nothing for --out to write; leave one of them out");
  }
  const Machine machine = load_machine(options.machine);
  Problem problem(options.problem);
  const Dtype& dtype = problem.dtype();
  const Plan plan = plan_for_machine(machine, dtype, problem.shape(), options.plan_request());
  if (!options.timing_only) problem.load(sim::host_bytes(machine, plan, dtype, problem.shape().k));

  Shape work;
  const sim::Counters counters = visit(dtype, [&]<class T>(T) {
    work = problem.product<T>().shape();
    ProgressBar bar("simulating", work.multiply_adds());
    return sim::simulate(machine, plan, *supported_kernels<T>().front(), problem.product<T>(),
                         options.timing_only ? sim::Mode::timing_only : sim::Mode::with_data, bar.counter());
  });
  const Outcome outcome =
      options.timing_only ? Outcome{} : problem.finish(summation_depth(work.k, plan.nest.block.kc));

  Json report = describe(problem);
  report.update(describe_run(machine, dtype, dtype.flops(work), counters));
  report.update(Json{{"algorithm", "c"},
                     {"block", describe(plan.nest.block)},
                     {"grid", to_text(plan.grid)},
                     {"plan", describe_plan(to_text(plan))}});
  add_outcome(report, outcome);
  report["replay"] = replay_command(options, problem, plan);
  options.json ? print_json(report) : print_text(report, machine, problem, plan, outcome);
  return conclude(outcome);
}

}  // namespace weft::cli
