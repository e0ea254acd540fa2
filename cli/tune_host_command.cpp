// `weft tune host`: a better plan for this CPU, by measurement, kept in a profile.
#include <dirent.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <chrono>
#include <filesystem>

#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/time_limit.hpp"
#include "cli/workload.hpp"
#include "distribution/native.hpp"
#include "gemm/gemm.hpp"
#include "gemm/profiled.hpp"
#include "gemm/threads.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"
#include "tune/host_tuner.hpp"

namespace weft::cli {
namespace {

constexpr double share_for_the_search = 0.7;  // of the budget; the rest confirms its result
constexpr double least_trial_seconds = 0.004;

/// Of the fastest of a few milliseconds' runs.
template <class T>
double seconds_of(const NativeRun<T>& run) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::infinity();
  for (double spent = 0; spent < least_trial_seconds;) {
    const auto began = Clock::now();
    run();
    const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

class HostTuning {
 public:
  explicit HostTuning(const Options& options)
      : path_(options.results.empty() ? "weft-profile.txt" : options.results),
        fixed_(options.plan_request()),
        threads_(options.threads.empty() ? default_threads()
                                         : parse_integer(options.threads, "--threads", 1, max_threads)) {
    const PlanRequest allowed{.mr = fixed_.mr,
                              .nr = fixed_.nr,
                              .kc = fixed_.kc,
                              .mc = fixed_.mc,
                              .nc = fixed_.nc,
                              .order = fixed_.order,
                              .pack = fixed_.pack};
    if (allowed != fixed_ || !options.machine.settings.empty() || !options.report.empty() ||
        options.parsed_objective() != Objective::time) {
      throw InputError(
          "'weft tune host' measures the time of the blocking, order and pack alone; leave out --set, "
          "--report, --objective and other plan keys, or tune the file from 'weft info host --toml'");
    }
    if (std::max({fixed_.mr, fixed_.nr, fixed_.kc, fixed_.mc, fixed_.nc}) > Profile::longest_block)
      throw InputError("--block: a profile holds sizes up to {}; give smaller ones", Profile::longest_block);
    OutputFile::check_all({path_});
    stored();
  }

  Json run(const Options& options, const TimeLimit& limit) {
    Problem problem(options.problem);
    refuse_tuning_of(problem);
    if (std::ranges::count(dtypes, problem.dtype()) == 0)
      throw InputError("a profile holds no plans for {}; tune f32, f64, c32 or c64", problem.dtype().name);
    problem.check_loadable(0);
    problem.load();
    return visit(problem.dtype(), [&]<class T>(T) { return run<T>(problem, limit); });
  }

 private:
  template <class T>
  Json run(Problem& problem, const TimeLimit& limit) {
    const Product<T> product = problem.product<T>();
    const auto planned = [&](const PlanRequest& request) {
      return NativeRun<T>(product, host_kernel<T>(), {threads_, {}, request});
    };
    tune::HostTuning found;
    // The library does not plan a small product, nor one that gemv does.
    if (!is_small(product) && !planned({}).is_matvec() && product.shape().k > 0) {
      ProgressBar bar("tuning", 1);
      const auto within = [&](double share) {
        if (Progress* const shown = bar.counter()) *shown = limit.share_spent();
        return !TimeLimit::interrupted() && limit.share_spent() < share;
      };
      PlanRequest plain = fixed_;  // a profile holds only plans of this kind
      plain.form = TileForm::broadcast;
      plain.transposed = false;
      plain.edge = 0;
      found = tune::tune_host(planned(plain).nest(), fixed_, product.shape(), host_traits<T>(),
                              {[&](const PlanRequest& request) { return seconds_of(planned(request)); },
                               [&] { return within(share_for_the_search); }, [&] { return within(1); }});
    }
    const bool shows_found =
        found.is_confirmed ||
        (found.plans > 0 && (fixed_ != PlanRequest{} || (TimeLimit::interrupted() && found.gain == 0)));
    const NativeRun<T> winner = planned(shows_found ? found.best : fixed_);
    const double seconds = seconds_of(winner);
    problem.reset_c();
    winner();
    Json report = describe(problem);
    report.update(Json{{"seconds", seconds},
                       {"gflops", dtype_of<T>.flops(problem.work()) / seconds / 1e9},
                       {"kernel", host_kernel<T>().name},
                       {"threads", winner.threads()},
                       {"block", describe(winner.nest().block)},
                       {"plan", describe_plan(to_text(winner.plan()))},
                       {"default_block", describe(planned({}).nest().block)},
                       {"plans", found.plans},
                       {"gain", found.gain > 0 ? Json(found.gain) : Json()},
                       {"interrupted", TimeLimit::interrupted()},
                       {"profile", path_}});
    add_outcome(report, problem.finish(winner.summation_depth()));
    report["kept"] = found.is_confirmed && report["verified"] == true;
    save(case_of(ProductLayout::of(product), host_traits<T>()), report);
    return report;
  }

  Profile stored() const {
    Profile own{cpu_name(host_kernel<float>().name)};
    if (!std::filesystem::exists(path_)) return own;
    Profile old = read_profile(path_);
    if (old.cpu != own.cpu)
      throw InputError("{}: left as it is, because it is another CPU's profile; name another --out", path_);
    return old;
  }

  /// An older entry stays unless a new one takes its place. Other tunings may be adding theirs, so the folder
  /// is locked meanwhile.
  void save(const Profile::Case& tuned_for, const Json& report) const {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(
        opendir(std::filesystem::weakly_canonical(std::filesystem::absolute(path_)).parent_path().c_str()),
        closedir);
    if (folder) flock(dirfd(folder.get()), LOCK_EX);
    Profile profile = stored();
    if (report["kept"] == true) {
      std::erase_if(profile.entries,
                    [&](const Profile::Entry& entry) { return entry.tuned_for == tuned_for; });
      const Json& plan = report["plan"];
      profile.entries.push_back({tuned_for, settings_text(report["block"]),
                                 settings_text({{"order", plan["order"]}, {"pack", plan["pack"]}})});
    }
    if (report["kept"] == true || !std::filesystem::exists(path_)) write_file(path_, to_text(profile));
  }

  std::string path_;
  PlanRequest fixed_;
  Index threads_;
};

std::string verdict_of(const Json& report) {
  if (report["plans"] == 0)
    return "the library does not plan a product so small or so thin, so there is nothing to tune";
  const std::string plans = fmt::format("the best of {} plan(s){}", report["plans"].get<Index>(),
                                        report["interrupted"] == true ? " before Ctrl-C" : "");
  if (report["gain"].is_null()) return plans + " was not timed against the default, so nothing is kept";
  const double gain = report["gain"];
  const std::string raced = fmt::format("{} ran {:.3f} times as fast as the default", plans, gain);
  if (report["kept"] == true)
    return fmt::format("{}, so it is kept; to use it, set WEFT_PROFILE={}", raced,
                       shell_command({report["profile"].get<std::string>()}));
  return raced + (gain > 1 ? ", but not beyond the noise" : "") + ", so nothing is kept";
}

void print_text(const Json& report) {
  print_line("product", product_text(report));
  print_line("blocking", settings_text(report["block"]));
  print_line("plan", settings_text(report["plan"]));
  print_line("speed", fmt::format("{:.4g} GFLOP/s on {} thread(s)", report["gflops"].get<double>(),
                                  report["threads"].get<Index>()));
  print_line("default", settings_text(report["default_block"]));
  print_line("verdict", verdict_of(report));
  print_line("check", outcome_text(report));
}

}  // namespace

int tune_host_command(const Options& options) {
  unsetenv("WEFT_PROFILE");  // so that the default is the library's own
  HostTuning tuning(options);
  const std::string usual_budget = "60";
  if (options.workload.empty()) {
    const Json report =
        tuning.run(options, TimeLimit(options.budget.empty() ? usual_budget : options.budget));
    options.json ? print_json(report) : print_text(report);
    return conclude(report);
  }
  const TimeLimit limit(options.budget);
  Index layers_left = 0;
  const auto check = [&](const Options& layer) {
    Problem(layer.problem).check_loadable(0);
    ++layers_left;
  };
  const auto run = [&](const Options& layer) {
    if (TimeLimit::interrupted()) return Json();
    return tuning.run(layer,
                      limit.has_budget() ? limit.part_of_rest(layers_left--) : TimeLimit(usual_budget));
  };
  const auto details = [](const Json& report) {
    return std::vector{settings_text(report["block"]), verdict_of(report)};
  };
  return run_workload(options, {check, run, LayerRunner::Kind::native, details});
}

}  // namespace weft::cli
