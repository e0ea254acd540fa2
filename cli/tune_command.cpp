// `weft tune MACHINE`: the best plan for a simulated machine.
#include <fmt/format.h>

#include "cli/html_report.hpp"
#include "cli/landscape.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/sim_report.hpp"
#include "cli/time_limit.hpp"
#include "cli/workload.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "sim/simulate.hpp"
#include "tune/tuner.hpp"

namespace weft::cli {
namespace {

using Parts = std::vector<std::pair<std::string_view, double>>;

/// What a plan's time, or its energy, is made of.
Parts parts_of(const tune::Judged& plan, const Machine& machine, bool of_energy) {
  const sim::Counters& counted = plan.counters;
  if (of_energy) {
    const auto joules = [&](double cycles, const Traffic& bytes) {
      return energy_joules(machine, 0, cycles, bytes);
    };
    const Traffic& bytes = counted.traffic;
    return {{"in L1", joules(0, {.l1 = bytes.l1})},
            {"in the local memory", joules(0, {.local = bytes.local})},
            {"on the network", joules(0, {.noc = bytes.noc})},
            {"in DRAM", joules(0, {.dram = bytes.dram})},
            {"in static power", joules(real(counted.cycles), {})}};
  }
  const sim::CoreTime& time = counted.time;
  return {{"in the micro-kernel", time.compute},
          {"in packing", time.pack},
          {"in stalls on the local memory", time.local_stall},
          {"in waits for DRAM", time.dram_stall},
          {"in waits for collectives", time.network},
          {"in forks and DMA calls", time.synchronisation},
          {"in idle cores", real(counted.cycles * machine.cores()) - time.total()}};
}

std::string why_it_wins(const tune::Judged& best, const tune::Judged& other, const Machine& machine,
                        Objective objective) {
  if (best.score == other.score) return "it is as good as any plan that was judged";
  if (best.score > other.score) return "it is better, but what you have fixed rules it out";
  const bool of_energy = objective == Objective::energy ||
                         (objective == Objective::edp && best.counters.cycles >= other.counters.cycles);
  Parts saved = parts_of(other, machine, of_energy);
  const Parts own = parts_of(best, machine, of_energy);
  double total = 0;
  for (std::size_t part = 0; part < saved.size(); ++part) total += saved[part].second -= own[part].second;
  std::stable_sort(saved.begin(), saved.end(),
                   [](const auto& x, const auto& y) { return x.second > y.second; });
  double gross = 0;
  for (const auto& [name, amount] : saved) gross += std::max(amount, 0.0);
  std::vector<std::string> causes;
  for (const auto& [name, amount] : saved) {
    if (amount >= gross / 8) causes.push_back(fmt::format("{:.0f}% {}", 100 * amount / gross, name));
  }
  const std::string price =
      -saved.back().second > total / 4 ? fmt::format("; it spends more {}", saved.back().first) : "";
  return fmt::format("the {} that the winner saves is {}{}", of_energy ? "energy" : "time",
                     fmt::join(causes, ", "), price);
}

class Tuning {
 public:
  Tuning(const Options& options, const Machine& machine)
      : options_(options),
        machine_(machine),
        problem_(options.problem),
        objective_(options.parsed_objective()) {
    refuse_tuning_of(problem_);
    options_.timing_only = true;
    options.check_outputs();
  }

  Task task() const { return problem_.timed_task(); }

  Json run(const TimeLimit& limit) const {
    const tune::Tuning found = search(limit);
    Json report = found.best ? describe(*found.best)
                             : describe_planned(options_, machine_, problem_, found.ranking.front());
    report.update(Json{{"objective", to_text(objective_)},
                       {"simulations", found.simulations},
                       {"interrupted", TimeLimit::interrupted()}});
    for (const auto& [name, other] : {std::pair("default", &found.standard), {"baseline", &found.baseline}}) {
      report[fmt::format("{}_cycles", name)] = *other ? Json((*other)->counters.cycles) : Json();
      report[name] = nullptr;
      if (!*other || !found.best) continue;
      const Json whole = describe(**other);
      for (const char* key : {"cycles", "energy_joules", "algorithm", "block", "plan", "replay"})
        report[name][key] = whole[key];
      report[name]["gain"] = found.best->score > 0 ? (*other)->score / found.best->score : 1;
      report[name]["why"] = why_it_wins(*found.best, **other, machine_, objective_);
    }
    if (!options_.report.empty() && found.best && !TimeLimit::interrupted())
      write_page(report, found.best->candidate);
    return report;
  }

 private:
  tune::Tuning search(const TimeLimit& limit) const {
    ProgressBar bar("tuning", 1);
    const auto go_on = [&](double done) {
      if (Progress* const shown = bar.counter()) *shown = limit.has_budget() ? limit.share_spent() : done;
      // A budget still waits for one result.
      return !TimeLimit::interrupted() && (done == 0 || limit.share_spent() < 1);
    };
    return tune::tune(machine_, task(), options_.plan_request(),
                      {objective_, default_threads(), limit.has_budget(), go_on});
  }

  Json describe(const tune::Judged& judged) const {
    return describe_simulated(options_, machine_, problem_, judged.candidate, judged.counters);
  }

  void write_page(const Json& report, const Candidate& best) const {
    sim::Observations observations(machine_.grid.nodes());
    sim::time_alone(machine_, task(), best.schedule(task().shape), &observations);
    write_file(options_.report,
               html_report(report, machine_, observations,
                           tuning_sections(report, machine_, task(), best.plan, objective_)));
  }

  Options options_;
  const Machine& machine_;
  Problem problem_;
  Objective objective_;
};

std::string comparison_text(const Json& report, const char* name) {
  const Json& other = report[name];
  if (other.is_null()) return report["interrupted"] == true ? "not judged" : "does not fit this machine";
  return fmt::format("{} cycles, {:.4g} mJ: {:.3f} times the winner's {}", other["cycles"].get<Index>(),
                     1e3 * other["energy_joules"].get<double>(), other["gain"].get<double>(),
                     report["objective"].get<std::string>());
}

std::vector<std::string> details_of(const Json& layer) {
  return {"default: " + comparison_text(layer, "default"), "baseline: " + comparison_text(layer, "baseline"),
          layer["replay"]};
}

void print_text(const Json& report, const Machine& machine) {
  print_planned(report, machine);
  if (report.contains("cycles")) {
    print_counted(report);
  } else {
    print_line("cycles",
               fmt::format("about {}, by the model alone", report["estimated_cycles"].get<Index>()));
  }
  for (const char* name : {"default", "baseline"}) {
    if (!report.contains("cycles")) break;
    print_line(name, comparison_text(report, name));
    if (!report[name].is_null())
      print_line("", fmt::format("{}; {}", settings_text(report[name]["block"]),
                                 report[name]["why"].get<std::string>()));
  }
  print_line("search", fmt::format("{} simulation(s){}", report["simulations"].get<Index>(),
                                   report["interrupted"] == true ? ", until Ctrl-C" : ""));
  print_line("replay", report["replay"].get<std::string>());
}

}  // namespace

int tune_command(const Options& options) {
  if (!(options.threads + options.results).empty())
    throw InputError("--threads and --out are for 'weft tune host'; leave them out");
  const Machine machine = load_machine(options.machine);
  const TimeLimit limit(options.budget);
  if (options.workload.empty()) {
    const Json report = Tuning(options, machine).run(limit);
    options.json ? print_json(report) : print_text(report, machine);
    return 0;
  }
  Index layers_left = 0;
  const auto check = [&](const Options& layer) {
    plan_for_machine(machine, Tuning(layer, machine).task(), layer.plan_request());
    ++layers_left;
  };
  const auto run = [&](const Options& layer) {
    const Json report = Tuning(layer, machine).run(limit.part_of_rest(layers_left--));
    return report.contains("cycles") ? report : Json();
  };
  return run_workload(options, {check, run, LayerRunner::Kind::tuned, details_of});
}

}  // namespace weft::cli
