// `weft run`: a product on the host.
#include <fmt/format.h>

#include "cli/blis_kernel.hpp"
#include "cli/commands.hpp"
#include "cli/explanation.hpp"
#include "cli/progress_bar.hpp"
#include "cli/timing.hpp"
#include "cli/workload.hpp"
#include "distribution/native.hpp"
#include "gemm/batch/schedule.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/threads.hpp"
#include "gemm/widened.hpp"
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
  constexpr bool has_blis = is_blas_type<T> && !is_complex<T>;
  if (has_blis) names.emplace_back("blis");
  const std::size_t choice = parse_choice(name.empty() ? "auto" : name, names,
                                          fmt::format("for {} on this CPU, --kernel", dtype_of<T>.name));
  if constexpr (has_blis) {
    if (names[choice] == "blis") return blis_kernel<T>();
  }
  return *kernels[std::max<std::size_t>(choice, 1) - 1];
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
Prepared prepare_alone(const Options& options, const NativeOptions& native,
                       const Kernel<Accumulator<T>>& kernel, Problem& problem) {
  const NativeRun<T> run(problem.product<T>(), kernel, native);
  problem.check_loadable(run.scratch_bytes());
  Json report{{"threads", run.threads()}};
  if (run.choice().empty()) {
    report.update(Json{{"grid", "1x1"},
                       {"block", describe(run.nest().block)},
                       {"plan", describe_plan(to_text(run.plan()))}});
    if (run.is_matvec() && !problem.batch()) report["by_gemv"] = true;
  } else {
    add_choice(report, run.choice(), options, {problem.dtype(), problem.work()});
  }
  return {[run, &problem](Progress* progress) { run(problem.product<T>(), progress); }, run.summation_depth(),
          report};
}

template <class T>
Prepared prepare_matvec(const Options& options, const Kernel<T>& kernel, Problem& problem) {
  const NativeOptions native = native_options(options, default_threads());
  const SweepKernel<T>* const sweeps = sweeps_beside(kernel);
  if (native.grid || native.request != PlanRequest{} || sweeps == nullptr || options.explain)
    throw InputError(
        "on the host, --op {} has no plan; leave out --grid, --block, --plan, --algorithm, --explain and "
        "--kernel blis",
        options.problem.op);
  problem.check_loadable(0);
  const Index threads = std::min(native.threads, useful_threads(sweep_cycles<T>(problem.work())));
  return {[sweeps, threads, &problem](Progress* /*progress*/) {
            multiply_vector(*sweeps, problem.matvec<T>(), threads);
          },
          sweep_depth(problem.work().k),
          {{"threads", threads}}};
}

template <class T>
class OneGroup final : public Groups {
 public:
  OneGroup(const Batch<T>& batch, const Kernel<Accumulator<T>>& kernel, const PlanRequest& request)
      : batch_(batch), kernel_(kernel), request_(request) {}

  Index size() const override { return 1; }
  Index count(Index /*group*/) const override { return batch_.count; }
  double cycles(Index /*group*/) const override { return batched_cycles<T>(batch_.operation.shape()); }
  void perform(const Portion& portion) const override { multiply_each(batch_, portion, kernel_, request_); }

 private:
  Batch<T> batch_;
  const Kernel<Accumulator<T>>& kernel_;
  const PlanRequest& request_;
};

/// It reports the plan that one thread has for one problem.
template <class T>
Prepared prepare_batch(const Options& options, const Kernel<Accumulator<T>>& kernel, Problem& problem) {
  const NativeOptions native = native_options(options, default_threads());
  Prepared prepared = prepare_alone<T>(options, {1, {}, native.request}, kernel, problem);
  prepared.report["threads"] =
      std::min(native.threads, useful_threads(real(*problem.batch()) * batched_cycles<T>(problem.work())));
  prepared.multiply = [native, &kernel, &problem](Progress* /*progress*/) {
    Verdicts verdicts(Report::none, nullptr);
    perform_all(OneGroup<T>(problem.products<T>(), kernel, native.request), verdicts, native.threads);
  };
  return prepared;
}

#ifdef WEFT_HAS_MPI
template <class T>
Prepared prepare_on_ranks(const Options& options, const Kernel<Accumulator<T>>& kernel, Problem& problem,
                          Ranks& ranks) {
  const NativeOptions native = native_options(options, ranks.threads());
  if (native.grid && native.grid->nodes() != ranks.size()) {
    throw InputError(
        "--grid {} has {} nodes, but mpirun started {} rank(s); make them equal, or leave --grid out",
        options.grid, native.grid->nodes(), ranks.size());
  }
  const Hosts hosts{native.grid.value_or(squarest(ranks.size())), native.grid.has_value(), true,
                    native.threads};
  Task task = problem.task();
  task.dtype = dtype_of<Accumulator<T>>;
  const Choice choice = plan_for_hosts(hosts, KernelTraits(kernel), task, native.request);
  const Candidate& best = choice.front();
  check_tile(best.plan.nest.block, KernelTraits(kernel), kernel.name);
  problem.hold_shares(*best.distribution);
  const Index workspace =
      best.schedule(problem.work()).footprint(native.threads, task.dtype.bytes()).total() +
      static_cast<Index>(widened_bytes(problem.dtype(), problem.operand_elements()));
  problem.check_loadable(real(workspace));
  Json report{{"ranks", ranks.size()}, {"threads", native.threads}, {"workspace_bytes", workspace}};
  add_choice(report, choice, options, problem.task());
  return {[best, native, &kernel, &problem, &ranks](Progress* /*progress*/) {
            in_accumulator_type(problem.product<T>(), [&](const Product<Accumulator<T>>& shares) {
              multiply_on_ranks(ranks, best, native.request, kernel, problem.work(), shares, native.threads);
            });
          },
          best.summation_depth(problem.work().k), report};
}
#endif

template <class T>
Prepared prepare_with(const Options& options, const Kernel<Accumulator<T>>& kernel, Problem& problem,
                      const Job& job) {
  if (problem.batch() && (job.size() > 1 || !options.grid.empty()))
    throw InputError("--batch gives whole problems to threads; leave out --grid, and run it without mpirun");
  if constexpr (is_blas_type<T>) {
    if (problem.is_matvec()) return prepare_matvec<T>(options, kernel, problem);
  }
  if (problem.batch()) return prepare_batch<T>(options, kernel, problem);
  if constexpr (std::is_same_v<T, f128>) {
    if (job.size() > 1) throw InputError("--dtype f128 runs in one process; run it without mpirun");
  } else {
#ifdef WEFT_HAS_MPI
    if (job.ranks() != nullptr) return prepare_on_ranks<T>(options, kernel, problem, *job.ranks());
#endif
  }
  return prepare_alone<T>(options, native_options(options, default_threads()), kernel, problem);
}

/// Throws InputError if the product cannot be planned, or will not fit in memory.
Prepared prepare(const Options& options, Problem& problem, const Job& job) {
  if (job.rank() == 0) options.check_outputs();
  return visit_any(problem.dtype(), [&]<class T>(T) {
    const Kernel<Accumulator<T>>& kernel = choose_kernel<Accumulator<T>>(options.kernel);
    Prepared prepared = prepare_with<T>(options, kernel, problem, job);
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
                                 job.size() > 1 || problem->batch() ? 0 : problem->work().multiply_adds());
  const Timing timing =
      time_runs([&] { prepared->multiply(bar->counter()); }, [&] { problem->reset_c(); }, job);
  bar.reset();

  Json report = describe(*problem);
  report.update(Json{{"seconds", timing.best_seconds},
                     {"runs", timing.runs},
                     {"gflops", problem->flops() / timing.best_seconds / 1e9}});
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
  if (report.contains("by_gemv")) {
    print_line("plan", "none: m or n is 1, so gemv does it");
  } else if (report.contains("plan")) {
    print_line("plan", report.contains("algorithm") ? plan_text(report) : settings_text(report["plan"]));
    print_line("blocking", settings_text(report["block"]));
  }
  print_timed(report);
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
