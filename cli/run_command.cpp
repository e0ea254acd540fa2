// `weft run`: a product on the host.
#include <fmt/format.h>

#include <chrono>

#include "cli/blis_kernel.hpp"
#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report.hpp"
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

template <class T>
int run_product(const Options& options, Problem& problem) {
  const Kernel<T>& kernel = choose_kernel<T>(options.kernel);
  NativeOptions native{.threads = options.threads.empty()
                                      ? default_threads()
                                      : parse_integer(options.threads, "--threads", 1, max_threads),
                       .grid = options.grid.empty() ? std::nullopt : std::optional(parse_grid(options.grid)),
                       .request = options.plan_request()};
  const Shape work = problem.product<T>().shape();
  problem.check_memory(0);
  const NativeRun<T> planned(problem.product<T>(), kernel, native);
  const Blocking& block = planned.nest().block;
  problem.load(static_cast<double>(planned.scratch_bytes()));
  const Timing timing = [&] {
    ProgressBar bar("multiplying", work.multiply_adds());
    native.progress = bar.counter();
    return time_runs(NativeRun<T>(problem.product<T>(), kernel, native), problem);
  }();
  const Outcome outcome = problem.finish(planned.summation_depth());
  const double gflops = dtype_of<T>.flops(work) / timing.best_seconds / 1e9;
  const std::string plan = std::visit([](const auto& either) { return to_text(either); }, planned.plan());

  if (options.json) {
    Json report = describe(problem);
    report.update(Json{{"seconds", timing.best_seconds},
                       {"runs", timing.runs},
                       {"gflops", gflops},
                       {"kernel", kernel.name},
                       {"threads", planned.threads()},
                       {"grid", to_text(native.grid.value_or(GridShape{}))},
                       {"block", describe(block)},
                       {"plan", describe_plan(plan)}});
    add_outcome(report, outcome);
    print_json(report);
  } else {
    print_line("product", product_text(problem));
    print_line("kernel", fmt::format("{} on {} thread(s)", kernel.name, planned.threads()));
    print_line("plan", native.grid ? fmt::format("eSUMMA2D-C on {}, {}", to_text(*native.grid), plan) : plan);
    print_line("blocking", to_text(block));
    print_line("time", fmt::format("{:.4g} ms (best of {})", 1e3 * timing.best_seconds, timing.runs));
    print_line("speed", fmt::format("{:.4g} GFLOP/s", gflops));
    print_line("check", outcome_text(outcome));
  }
  return conclude(outcome);
}

}  // namespace

int run_command(const Options& options) {
  Problem problem(options.problem);
  return visit(problem.dtype(), [&]<class T>(T) { return run_product<T>(options, problem); });
}

}  // namespace weft::cli
