// `weft run`: a product on the host.
#include <fmt/format.h>

#include <chrono>

#include "cli/blis_kernel.hpp"
#include "cli/commands.hpp"
#include "cli/explanation.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/workload.hpp"
#include "distribution/native.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

#ifdef WEFT_HAS_MPI
#include "distribution/mpi/multiply.hpp"
#endif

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
Timing time_runs(const std::function<void()>& run, Problem& problem, const Job& job) {
  using Clock = std::chrono::steady_clock;
  const auto since = [&](Clock::time_point start) {
    return job.max(std::chrono::duration<double>(Clock::now() - start).count());
  };
  constexpr double enough_seconds = 0.2;
  constexpr Index most_runs = 1000;
  Timing timing;
  for (const auto began = Clock::now();; problem.reset_c()) {
    const double earlier = since(began);  // which also makes the ranks start together
    const auto start = Clock::now();
    run();
    const double seconds = since(start);
    timing.best_seconds = std::min(timing.best_seconds, seconds);
    if (++timing.runs == most_runs || earlier + seconds >= enough_seconds) return timing;
  }
}

NativeOptions native_options(const Options& options, Index default_count) {
  return {.threads = options.threads.empty() ? default_count
                                             : parse_integer(options.threads, "--threads", 1, max_threads),
          .grid = options.grid.empty() ? std::nullopt : std::optional(parse_grid(options.grid)),
          .request = options.plan_request()};
}

/// A product that is planned and checked, but not yet loaded.
struct Prepared {
  std::function<void(Progress*)> multiply;
  Index summation_depth = 0;
  Json report;
};

void add_choice(Json& report, const Choice& choice, const Options& options, const Task& task) {
  const Plan& plan = choice.front().plan;
  report.update(Json{{"algorithm", to_text(plan.algorithm)},
                     {"grid", to_text(plan.grid)},
                     {"layers", plan.layers},
                     {"block", describe(plan.nest.block)},
                     {"plan", describe_plan(to_text(plan))}});
  if (options.explain) report["candidates"] = describe_candidates(choice, task);
}

template <class T>
Prepared prepare_alone(const Options& options, const Kernel<T>& kernel, Problem& problem) {
  const NativeRun<T> run(problem.product<T>(), kernel, native_options(options, default_threads()));
  problem.check_loadable(real(run.scratch_bytes()));
  Json report{{"threads", run.threads()}};
  if (run.choice().empty()) {
    report.update(Json{{"grid", "1x1"},
                       {"block", describe(run.nest().block)},
                       {"plan", describe_plan(to_text(run.plan()))}});
  } else {
    add_choice(report, run.choice(), options, {problem.dtype(), problem.work()});
  }
  return {[run, &problem](Progress* progress) { run(problem.product<T>(), progress); }, run.summation_depth(),
          report};
}

#ifdef WEFT_HAS_MPI
template <class T>
Prepared prepare_on_ranks(const Options& options, const Kernel<T>& kernel, Problem& problem, Ranks& ranks) {
  const NativeOptions native = native_options(options, ranks.threads());
  if (native.grid && native.grid->nodes() != ranks.size()) {
    throw InputError(
        "--grid {} has {} nodes, but mpirun started {} rank(s); make them equal, or leave --grid out",
        options.grid, native.grid->nodes(), ranks.size());
  }
  const Hosts hosts{native.grid.value_or(squarest(ranks.size())), native.grid.has_value(), true,
                    native.threads};
  const Choice choice = plan_for_hosts(hosts, KernelTraits(kernel), problem.task(), native.request);
  const Candidate& best = choice.front();
  check_tile(best.plan.nest.block, KernelTraits(kernel), kernel.name);
  const Index workspace = best.schedule(problem.work()).footprint(native.threads, bytes_of<T>).total();
  problem.hold_shares(*best.distribution);
  problem.check_loadable(real(workspace));
  Json report{{"ranks", ranks.size()}, {"threads", native.threads}, {"workspace_bytes", workspace}};
  add_choice(report, choice, options, problem.task());
  return {[best, native, &kernel, &problem, &ranks](Progress* /*progress*/) {
            multiply_on_ranks(ranks, best, native.request, kernel, problem.work(), problem.product<T>(),
                              native.threads);
          },
          best.summation_depth(problem.work().k), report};
}
#endif

/// Throws InputError if the product cannot be planned, or will not fit in memory.
Prepared prepare(const Options& options, Problem& problem, const Job& job) {
  if (job.rank() == 0) OutputFile::check_all({options.problem.out});
  problem.check_computable();
  return visit(problem.dtype(), [&]<class T>(T) {
    const Kernel<T>& kernel = choose_kernel<T>(options.kernel);
#ifdef WEFT_HAS_MPI
    Prepared prepared = job.ranks() != nullptr ? prepare_on_ranks(options, kernel, problem, *job.ranks())
                                               : prepare_alone(options, kernel, problem);
#else
    Prepared prepared = prepare_alone(options, kernel, problem);
#endif
    prepared.report["kernel"] = kernel.name;
    return prepared;
  });
}

Json run_product(const Options& options, const Job& job) {
  std::optional<Problem> problem;
  std::optional<Prepared> prepared;
  job.together([&] { prepared = prepare(options, problem.emplace(options.problem, job), job); });
  job.require_same(dump(describe(*problem)));
  job.together([&] { problem->load(); });
  std::optional<ProgressBar> bar(std::in_place, "multiplying",
                                 job.size() > 1 ? 0 : problem->work().multiply_adds());
  const Timing timing = time_runs([&] { prepared->multiply(bar->counter()); }, *problem, job);
  bar.reset();

  Json report = describe(*problem);
  report.update(Json{{"seconds", timing.best_seconds},
                     {"runs", timing.runs},
                     {"gflops", problem->dtype().flops(problem->work()) / timing.best_seconds / 1e9}});
  report.update(prepared->report);
  add_outcome(report, problem->finish(prepared->summation_depth));
  return report;
}

void print_text(const Json& report) {
  print_line("product", product_text(report));
  print_line(
      "kernel",
      fmt::format("{} on {} thread(s){}", report["kernel"].get<std::string>(), report["threads"].get<Index>(),
                  report.contains("ranks")
                      ? fmt::format(" in each of {} rank(s), with {} of workspace",
                                    report["ranks"].get<Index>(), format_bytes(report["workspace_bytes"]))
                      : ""));
  print_line("plan", report.contains("algorithm") ? plan_text(report) : settings_text(report["plan"]));
  print_line("blocking", settings_text(report["block"]));
  print_line("time", fmt::format("{:.4g} ms (best of {})", 1e3 * report["seconds"].get<double>(),
                                 report["runs"].get<Index>()));
  print_line("speed", fmt::format("{:.4g} GFLOP/s", report["gflops"].get<double>()));
  print_line("check", outcome_text(report));
  print_candidates(report);
}

}  // namespace

int run_command(const Options& options, const Job& job) {
  const auto run = [&](const Options& product) { return run_product(product, job); };
  if (!options.workload.empty()) {
    const auto check = [&](const Options& product) {
      Problem problem(product.problem, job);
      prepare(product, problem, job);
    };
    return run_workload(options, {check, run}, job);
  }
  const Json report = run(options);
  options.json ? print_json(report) : print_text(report);
  if (options.explain && !options.json && !report.contains("candidates"))
    print_line("explain", "one node has no distributed plans to weigh; add --grid, or use mpirun");
  return conclude(report);
}

}  // namespace weft::cli
