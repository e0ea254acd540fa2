#include "cli/sim_report.hpp"

#include <fmt/format.h>

#include "cli/explanation.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"
#include "sim/bottleneck.hpp"

namespace weft::cli {
namespace {

Json describe(const Traffic& traffic) {
  return {{"l1", std::llround(traffic.l1)},
          {"local", std::llround(traffic.local)},
          {"noc", std::llround(traffic.noc)},
          {"dram", std::llround(traffic.dram)}};
}

std::string replay_command(const Options& options, const Machine& machine, const Problem& problem,
                           const Plan& plan) {
  std::vector<std::string> words = replay_words(options, problem, plan.placement);
  words.insert(words.end(), {"--algorithm", std::string(to_text(plan.algorithm)), "--block",
                             to_text(plan.nest.block), "--plan", to_text(plan)});
  if (machine.has_unequal_nodes())
    words.insert(words.end(), {"--distribution", std::string(distribution_text(plan.weighted))});
  if (options.timing_only) words.emplace_back("--timing-only");
  return shell_command(words);
}

}  // namespace

std::vector<std::string> replay_words(const Options& options, const Problem& problem,
                                      const Placement& placement) {
  std::vector<std::string> words{"weft", "sim", options.machine.machine};
  for (const std::string& setting : options.machine.settings) words.insert(words.end(), {"--set", setting});
  for (const std::string& word : problem.arguments()) words.push_back(word);
  if (placement != Placement{}) words.insert(words.end(), {"--place", to_text(placement)});
  return words;
}

Json describe_counted(const Machine& machine, const Dtype& dtype, double flops, const sim::Counters& counters,
                      const Traffic& least, const std::string& bottleneck) {
  const double cycles = real(counters.cycles);
  const double gflops = cycles > 0 ? flops / machine.seconds(cycles) / 1e9 : 0;
  const auto busy = [&](Cycles busy_cycles) { return real(busy_cycles) / std::max(cycles, 1.0); };
  return {{"cycles", counters.cycles},
          {"simulated_seconds", machine.seconds(cycles)},
          {"flops", flops},
          {"gflops", gflops},
          {"peak_gflops", machine.peak_gflops(dtype)},
          {"efficiency", gflops / machine.peak_gflops(dtype)},
          {"bottleneck", bottleneck},
          {"breakdown", breakdown_of(counters.time, cycles * real(machine.cores()))},
          {"traffic", describe(counters.traffic)},
          {"traffic_bound", describe(least)},
          {"busiest",
           {{"link", busy(counters.busiest.link)},
            {"dram", busy(counters.busiest.dram_port)},
            {"dma", busy(counters.busiest.dma)}}},
          {"micro_kernel_cycles", counters.micro_kernel_cycles},
          {"energy_joules", energy_joules(machine, flops, cycles, counters.traffic)}};
}

Json describe_planned(const Options& options, const Machine& machine, const Problem& problem,
                      const Candidate& candidate) {
  const Plan& plan = candidate.plan;
  Json report = cli::describe(problem);
  report.update(Json{{"machine", machine.name},
                     {"algorithm", to_text(plan.algorithm)},
                     {"grid", to_text(plan.grid)},
                     {"layers", plan.layers},
                     {"distribution", distribution_text(plan.weighted)},
                     {"place", describe_plan(to_text(plan.placement))},
                     {"block", cli::describe(plan.nest.block)},
                     {"plan", describe_plan(to_text(plan))},
                     {"estimated_cycles", std::llround(candidate.estimate.cycles)},
                     {"replay", replay_command(options, machine, problem, plan)}});
  if (const auto& balance = candidate.distribution->balance)
    report["shares"] = cli::describe(*balance, machine);
  return report;
}

Json describe_simulated(const Options& options, const Machine& machine, const Problem& problem,
                        const Candidate& candidate, const sim::Counters& counters, const BatchDeal* deal) {
  const Dtype& dtype = problem.dtype();
  const Shape work = problem.work();
  const Index problems = problem.batch().value_or(1);
  const Traffic least =
      traffic_bounds(machine, dtype, work, candidate.plan.placement, problem.reads_c(),
                     deal != nullptr ? deal->loads(work) : loads_of(candidate.schedule(work)), problems);
  Json report = describe_planned(options, machine, problem, candidate);
  report.update(
      describe_counted(machine, dtype, problem.flops(), counters, least,
                       sim::name_bottleneck(machine, dtype, candidate.plan, work, counters, problems)));
  if (deal != nullptr) {
    const std::string_view worker = worker_names[static_cast<std::size_t>(deal->worker)];
    report["deal"] = {{"to", worker},
                      {"most_on_a_node", std::ranges::max(deal->problems, {}, &Range::size).size},
                      {"at_a_time", std::max<Index>(deal->round, 1)}};
    report["replay"] = fmt::format("{} --deal {}", report["replay"].get<std::string>(), worker);
  }
  add_outcome(report, {});
  return report;
}

void print_planned(const Json& report, const Machine& machine) {
  print_line("machine", machine_text(machine));
  print_line("product", fmt::format("{}, from {}", product_text(report), settings_text(report["place"])));
  if (report.contains("deal")) {
    const Json& deal = report["deal"];
    print_line("batch", fmt::format("whole problems go to {}; a node has up to {}, {} at a time",
                                    deal["to"].get<std::string>(), deal["most_on_a_node"].get<Index>(),
                                    deal["at_a_time"].get<Index>()));
  }
  if (!report.contains("algorithm")) return print_line("plan", settings_text(report["plan"]));
  print_line("plan", plan_text(report));
  if (report.contains("shares")) print_line("shares", shares_text(report["shares"]));
  print_line("blocking", settings_text(report["block"]));
}

void print_counted(const Json& report) {
  const auto number = [&](const char* key) { return report[key].get<double>(); };
  print_line("cycles",
             fmt::format("{} ({:.4g} ms)", report["cycles"].get<Index>(), 1e3 * number("simulated_seconds")));
  print_line("efficiency", fmt::format("{:.1f}% ({:.5g} of {:.5g} GFLOP/s)", 100 * number("efficiency"),
                                       number("gflops"), number("peak_gflops")));
  if (report.contains("bandwidth")) {
    const Json& bandwidth = report["bandwidth"];
    print_line(
        "bandwidth",
        fmt::format("{:.1f}% ({:.4g} of {:.4g} bytes a cycle) of {}", 100 * bandwidth["share"].get<double>(),
                    bandwidth["bytes_per_cycle"].get<double>(),
                    bandwidth["bound_bytes_per_cycle"].get<double>(), bandwidth["bound"].get<std::string>()));
  }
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
}

}  // namespace weft::cli
