// `weft sweep`: many machines or plans, one row for each.
#include <fmt/format.h>

#include "cli/machine_keys.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/random.hpp"
#include "cli/sim_report.hpp"
#include "cli/sweep_report.hpp"
#include "cli/sweep_space.hpp"
#include "cli/vector_simulation.hpp"
#include "cli/workload.hpp"
#include "distribution/outlines.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "tune/children.hpp"
#include "tune/judge.hpp"
#include "tune/tuner.hpp"

namespace weft::cli {
namespace {

class Sweep {
 public:
  explicit Sweep(const Options& options)
      : options_(options),
        machine_(load_machine(options.machine)),
        space_(options.varied, machine_),
        objective_(options.parsed_objective()) {
    if (!options.objective.empty() && !options.tune)
      throw InputError("--objective steers --tune; add that, or leave it out");
    check_grid_request(options.plan_request(), 0);
    options_.timing_only = true;
    options_.report.clear();
    if (options.workload.empty()) problems_.emplace_back(options.problem);
    for (const Layer& layer : options.workload.empty() ? std::vector<Layer>{} : layers_of(options_))
      problems_.emplace_back(options_for(layer, options_).problem);
    if (options.tune) refuse_tuning_of(problems_[0]);
  }

  const SweepSpace& space() const { return space_; }
  std::string title() const {
    return fmt::format("A sweep of {} on {}",
                       options_.workload.empty() ? to_text(problems_[0].shape()) : options_.workload,
                       machine_.name);
  }

  /// All that decides the rows. A key that is left out adds nothing, so later releases can bring more.
  std::string identity() const {
    Machine machine = machine_;
    std::string text = space_.text();
    for (const MachineKey& key : keys_of(machine)) {
      if (key.text() != "none" && key.text() != "false") text += fmt::format("{}={};", key.name, key.text());
    }
    for (const Problem& problem : problems_)
      text += fmt::format("{} {};", to_text(problem.shape()), fmt::join(problem.arguments(), " "));
    return text + fmt::format("{};{};{};{};{};{}", options_.block, options_.plan, options_.algorithm,
                              options_.distribution, options_.place,
                              options_.tune ? to_text(objective_) : "");
  }

  /// The point's values and results, as a line of CSV.
  std::string row_at(Index point) const {
    Row cells = space_.values_at(point);
    try {
      const Row results = results_at(point);
      cells.insert(cells.end(), results.begin(), results.end());
    } catch (const InputError& error) {
      cells.resize(cells.size() + numeric_columns);
      cells.insert(cells.end(), {"infeasible: " + printable(error.what()), ""});
    }
    return csv_line(cells);
  }

 private:
  tune::Judged best_for(const Machine& machine, const Task& task, const PlanRequest& request) const {
    if (options_.tune) return *tune::tune(machine, task, request, {objective_}).best;
    Choice choice = plan_for_machine(machine, task, request);
    tune::settle_close_call(machine, task, choice, 1);
    tune::Judged usual{choice.front(), {}};
    tune::judge(machine, task, {&usual.candidate, 1}, 1,
                [&](std::size_t /*index*/, const sim::Counters& counters) { usual.counters = counters; });
    return usual;
  }

  Row results_at(Index point) const {
    Options options = options_;
    Machine machine = machine_;
    space_.apply(point, options, machine);
    Json layers;
    for (Problem& problem : problems_) {
      if (problem.is_matvec()) {
        layers.push_back(simulate_matvec(options, machine, problem));
        continue;
      }
      const tune::Judged best = best_for(machine, problem.timed_task(), options.plan_request());
      layers.push_back(describe_simulated(options, machine, problem, best.candidate, best.counters));
    }
    Json total = options.workload.empty() ? layers[0] : total_of(layers, true);
    total["on_chip_bytes"] = machine.grid.nodes() * machine.local.bytes + machine.cores() * machine.l1.bytes;
    Row cells;
    for (std::size_t column = 0; column < numeric_columns; ++column)
      cells.push_back(total[result_columns[column]].dump());
    cells.insert(cells.end(), {"ok", printable(total.value("replay", ""))});
    return cells;
  }

  Options options_;
  Machine machine_;
  SweepSpace space_;
  Objective objective_;
  mutable std::vector<Problem> problems_;  // each point has a process, and so a copy, of its own
};

/// `wanted` has a 1 for each point without a row. Only the first process has the file.
void run_points(const Sweep& sweep, const std::string& wanted, SweepFile* file, const Job& job) {
  const Index count = std::count(wanted.begin(), wanted.end(), '1');
  ProgressBar bar("sweeping", file != nullptr ? real(count) : 0);
  const auto note = [&](const std::string& line) {
    if (file == nullptr) return job.send_to_first(line);
    Row cells = cells_of(line, ',');
    const Index point = std::stoll(cells.front());
    cells.erase(cells.begin());
    file->add(point, std::move(cells));
    if (Progress* const shown = bar.counter()) *shown += 1;
  };
  const auto is_own = [&](Index point) {
    // Neighbouring points take much the same time, so each rank gets them at random.
    return wanted[point] == '1' &&
           random_bits(0, point) % job.size() == static_cast<std::uint64_t>(job.rank());
  };
  const Index points = std::ssize(wanted);
  const Index processes = job.own_cpus().value_or(default_threads());
  tune::Children children;
  for (Index next = 0;
       next < points || children.running() > 0 || (file != nullptr && std::ssize(file->rows()) < points);) {
    for (; next < points && children.running() < processes; ++next) {
      if (is_own(next)) children.start(next, [&] { return sweep.row_at(next); });
    }
    if (const auto answer = children.next(10)) {
      if (answer->failed)
        throw std::runtime_error(fmt::format("point {} failed: {}; the same command carries on from here",
                                             answer->task, answer->text));
      note(fmt::format("{},{}", answer->task, answer->text));
    }
    while (const auto line = job.receive()) note(*line);
  }
}

}  // namespace

int sweep_command(const Options& options, const Job& job) {
  std::optional<Sweep> sweep;
  std::optional<SweepFile> file;
  std::string wanted;
  job.together([&] {
    const SweepSpace& space = sweep.emplace(options).space();
    if (job.rank() > 0) return;
    options.check_outputs();
    file.emplace(options.results, space, sweep->identity());
    for (Index point = 0; point < space.points(); ++point) wanted += file->rows().contains(point) ? '0' : '1';
  });
  job.require_same(sweep->identity());
  wanted = job.first(wanted);
  run_points(*sweep, wanted, file ? &*file : nullptr, job);
  if (!file) return 0;
  file->finish();

  const SweepResults results(sweep->space().keys(), file->rows());
  if (!options.report.empty()) write_file(options.report, results.page(sweep->title()));
  const Index resumed = std::count(wanted.begin(), wanted.end(), '0');
  if (options.json) {
    Json report{{"out", options.results}, {"resumed", resumed}};
    report.update(results.describe());
    print_json(report);
  } else {
    print_line("file",
               options.results + (resumed > 0 ? fmt::format(", which had {} row(s) already", resumed) : ""));
    results.print();
  }
  return 0;
}

}  // namespace weft::cli
