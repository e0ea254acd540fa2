// `weft run`: a product on the host.
#include <fmt/format.h>

#include <chrono>

#include "cli/blis_kernel.hpp"
#include "cli/commands.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/workload.hpp"
#include "distribution/native.hpp"
#include "gemm/threads.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

template <class T>
const Kernel<T>& choose_kernel(const std::string& name) {
  const auto kernels = supported_kernels<T>();
  std::vector<std::string_view> names{"auto"};
  for (const Kernel<T>* kernel : kernels) names.push_back(kernel->name);
  if (!is_complex<T>) names.emplace_back("blis");
  const std::size_t choice = parse_choice(name.empty() ? "auto" : name, names,
                                          fmt::format("for {} on this CPU, --kernel", dtype_of<T>.name));
  if constexpr (!is_complex<T>) {
    if (names[choice] == "blis") return blis_kernel<T>();
  }
  return *kernels[std::max<std::size_t>(choice, 1) - 1];
}

struct Timing {
  double best_seconds = std::numeric_limits<double>::infinity();
  Index runs = 0;
};

/// A short product is repeated, because its first run mostly times page faults and the start of threads.
template <class T>
Timing time_runs(const NativeRun<T>& run, Problem& problem) {
  using Clock = std::chrono::steady_clock;
  constexpr auto enough = std::chrono::milliseconds(200);
  constexpr Index most_runs = 1000;
  Timing timing;
  for (const auto began = Clock::now();; problem.reset_c()) {
    const auto start = Clock::now();
    run();
    const auto end = Clock::now();
    timing.best_seconds = std::min(timing.best_seconds, std::chrono::duration<double>(end - start).count());
    if (++timing.runs == most_runs || end - began >= enough) return timing;
  }
}

NativeOptions native_options(const Options& options) {
  return {.threads = options.threads.empty() ? default_threads()
                                             : parse_integer(options.threads, "--threads", 1, max_threads),
          .grid = options.grid.empty() ? std::nullopt : std::optional(parse_grid(options.grid)),
          .request = options.plan_request()};
}

/// Throws InputError if the product cannot be planned, or will not fit in memory.
void check(const Options& options, const Problem& problem) {
  OutputFile::check_all({options.problem.out});
  problem.check_loadable(0);
  visit(problem.dtype(), [&]<class T>(T) {
    const NativeRun<T> planned(problem.product<T>(), choose_kernel<T>(options.kernel),
                               native_options(options));
    problem.check_loadable(static_cast<double>(planned.scratch_bytes()));
  });
}

template <class T>
Json run_loaded(const Options& options, Problem& problem) {
  const Kernel<T>& kernel = choose_kernel<T>(options.kernel);
  NativeOptions native = native_options(options);
  std::optional<ProgressBar> bar(std::in_place, "multiplying", problem.work().multiply_adds());
  native.progress = bar->counter();
  const NativeRun<T> run(problem.product<T>(), kernel, native);
  const Timing timing = time_runs(run, problem);
  bar.reset();

  Json report = describe(problem);
  report.update(
      Json{{"seconds", timing.best_seconds},
           {"runs", timing.runs},
           {"gflops", dtype_of<T>.flops(problem.work()) / timing.best_seconds / 1e9},
           {"kernel", kernel.name},
           {"threads", run.threads()},
           {"grid", to_text(native.grid.value_or(GridShape{}))},
           {"block", describe(run.nest().block)},
           {"plan", describe_plan(std::visit([](const auto& plan) { return to_text(plan); }, run.plan()))}});
  add_outcome(report, problem.finish(run.summation_depth()));
  return report;
}

Json run_product(const Options& options) {
  Problem problem(options.problem);
  check(options, problem);
  problem.load();
  return visit(problem.dtype(), [&]<class T>(T) { return run_loaded<T>(options, problem); });
}

void print_text(const Json& report, bool on_grid) {
  print_line("product", product_text(report));
  print_line("kernel", fmt::format("{} on {} thread(s)", report["kernel"].get<std::string>(),
                                   report["threads"].get<Index>()));
  print_line("plan", (on_grid ? fmt::format("eSUMMA2D-C on {}, ", report["grid"].get<std::string>()) : "") +
                         settings_text(report["plan"]));
  print_line("blocking", settings_text(report["block"]));
  print_line("time", fmt::format("{:.4g} ms (best of {})", 1e3 * report["seconds"].get<double>(),
                                 report["runs"].get<Index>()));
  print_line("speed", fmt::format("{:.4g} GFLOP/s", report["gflops"].get<double>()));
  print_line("check", outcome_text(report));
}

}  // namespace

int run_command(const Options& options) {
  if (!options.workload.empty()) {
    return run_workload(
        options, {[](const Options& product) { check(product, Problem(product.problem)); }, run_product});
  }
  const Json report = run_product(options);
  options.json ? print_json(report) : print_text(report, !options.grid.empty());
  return conclude(report);
}

}  // namespace weft::cli
