// `weft spmv`: a sparse matrix times a vector, on the host or on a simulated machine.
#include <fmt/format.h>

#include "cli/progress_bar.hpp"
#include "cli/recording.hpp"
#include "cli/sim_report.hpp"
#include "cli/sparse_problem.hpp"
#include "cli/timing.hpp"
#include "cli/vector_simulation.hpp"
#include "gemm/gemm.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/threads.hpp"
#include "tune/children.hpp"

namespace weft::cli {
namespace {

struct AskedForm {
  SparseFormat format = SparseFormat::automatic;
  int side = 0;
};

constexpr std::array all_formats{SparseFormat::csr, SparseFormat::block_csr, SparseFormat::sliced_ellpack};

/// "sell", or "bcsr3" for blocks of one side.
AskedForm parse_format(const std::string& text) {
  if (text.empty()) return {};
  std::vector<std::string> names(sparse_format_names.begin(), sparse_format_names.end());
  for (const int side : block_sides) names.push_back(fmt::format("bcsr{}", side));
  const std::size_t choice =
      parse_choice(text, std::vector<std::string_view>(names.begin(), names.end()), "--format");
  if (choice < sparse_format_names.size()) return {static_cast<SparseFormat>(choice)};
  return {SparseFormat::block_csr, block_sides[choice - sparse_format_names.size()]};
}

Json describe_form(const SparseChoice& choice) {
  Json form{{"format", sparse_format_names[static_cast<std::size_t>(choice.format)]}};
  if (choice.block > 0) form["block_size"] = choice.block;
  return form;
}

std::string form_text(const Json& form) {
  return form["format"].get<std::string>() + (form.contains("block_size") ? form["block_size"].dump() : "");
}

Json describe_choice(const SparseChoice& choice, const Dtype& dtype) {
  const SparseAttributes& matrix = choice.attributes;
  Json report{{"op", "spmv"},          {"m", matrix.rows},    {"n", 1},
              {"k", matrix.cols},      {"rows", matrix.rows}, {"cols", matrix.cols},
              {"nnz", matrix.entries}, {"dtype", dtype.name}};
  report["attributes"] = {{"mean_row", matrix.mean_row},
                          {"row_deviation", matrix.row_deviation},
                          {"longest_row", matrix.longest_row},
                          {"bandwidth", matrix.bandwidth},
                          {"diagonal_share", matrix.diagonal_share},
                          {"block", matrix.block},
                          {"block_fill", matrix.block_fill}};
  report.update(describe_form(choice));
  report["reason"] = choice.reason;
  return report;
}

template <class T>
class SparseRun {
 public:
  SparseRun(const Options& options, SparseFiles files)
      : options_(options), problem_(options.problem, std::move(files)) {}

  Json on_host(const AskedForm& asked, Index threads) const {
    const auto time = [&](const Analysed<T>& matrix) {
      const Product<T> vectors = problem_.vectors();
      const Timing timing =
          time_runs([&] { matrix.multiply(vectors.alpha, vectors.b, vectors.beta, vectors.c, threads); },
                    [&] {
                      if (vectors.beta != T{0}) problem_.reset_y();
                    });
      return Json{{"seconds", timing.best_seconds},
                  {"runs", timing.runs},
                  {"gflops", problem_.flops() / timing.best_seconds / 1e9},
                  {"matrix_bytes", matrix.bytes}};
    };
    const auto began = std::chrono::steady_clock::now();
    const Analysed<T> matrix(problem_.matrix().view(), asked.format, asked.side, threads);
    const std::chrono::duration<double> analysis = std::chrono::steady_clock::now() - began;
    Json report = describe_choice(matrix, dtype_of<T>);
    report.update(Json{{"kernel", host_kernel<T>().name},
                       {"threads", std::min(threads, useful_threads(matrix.cycles()))},
                       {"analysis_seconds", analysis.count()}});
    report.update(measure_all(matrix, [&](const SparseChoice& form) {
      return time({problem_.matrix().view(), form.format, form.block, threads});
    }));
    problem_.reset_y();
    report.update(time(matrix));
    add_outcome(report, problem_.finish());
    return report;
  }

  Json on_machine(const AskedForm& asked, const Machine& machine) const {
    const SparseChoice choice = choose_form(problem_.matrix().view(), asked.format, asked.side);
    const RowDeal<T> deal = deal_rows(machine, problem_.matrix(), choice.form);
    Json report = describe_choice(choice, dtype_of<T>);
    report["machine"] = machine.name;
    report.update(measure_all(choice, [&](const SparseChoice& form) { return cycles_of(form, machine); }));
    Recording recording(options_, machine);
    report.update(simulate(machine, deal,
                           options_.timing_only ? sim::Mode::timing_only : sim::Mode::with_data,
                           recording.observations()));
    report["replay"] = replay_command(report);
    add_outcome(report, options_.timing_only ? Outcome{} : problem_.finish());
    recording.write(report);
    return report;
  }

 private:
  template <class Measure>
  Json measure_all(const SparseChoice& chosen, Measure measure) const {
    Json all = Json::object();
    for (const SparseFormat format :
         std::span(all_formats).first(options_.measure ? all_formats.size() : 0)) {
      const SparseChoice form = choose_form(problem_.matrix().view(), format, chosen.block);
      all["measured"].emplace_back(describe_form(form)).update(measure(form));
    }
    return all;
  }

  Json cycles_of(const SparseChoice& form, const Machine& machine) const {
    try {
      const RowDeal<T> deal = deal_rows(machine, problem_.matrix(), form.form);
      const Json run = Json::parse(
          tune::in_child([&] { return dump(simulate(machine, deal, sim::Mode::timing_only, nullptr)); }));
      return {{"cycles", run["cycles"]}, {"gflops", run["gflops"]}, {"matrix_bytes", deal.matrix_bytes}};
    } catch (const InputError& error) {
      return {{"refusal", error.what()}};
    }
  }

  Json simulate(const Machine& machine, const RowDeal<T>& deal, sim::Mode mode,
                sim::Observations* observations) const {
    const Product<T> vectors = problem_.vectors();
    ProgressBar bar("simulating", real(deal.matrix_bytes));
    const sim::VectorRun run = sim::simulate(machine, deal, vectors, mode, {bar.counter(), observations});
    const double y_bytes = real(vectors.c.rows * bytes_of<T> * (vectors.beta == T{0} ? 1 : 2));
    std::vector<bool> is_read(static_cast<std::size_t>(vectors.b.rows));
    for (const std::int32_t col : problem_.matrix().columns) is_read[col] = true;
    const double bytes =
        y_bytes + (vectors.alpha == T{0}
                       ? 0
                       : real(deal.matrix_bytes + std::ranges::count(is_read, true) * bytes_of<T>));
    Json report = describe_streamed(machine, dtype_of<T>, problem_.flops(), run, {bytes, bytes});
    report["matrix_bytes"] = deal.matrix_bytes;
    return report;
  }

  std::string replay_command(const Json& report) const {
    const ProblemOptions& problem = options_.problem;
    std::vector<std::string> words{"weft", "spmv", problem.a, "--machine", options_.machine.machine};
    for (const std::string& setting : options_.machine.settings)
      words.insert(words.end(), {"--set", setting});
    const std::initializer_list<std::pair<std::string, std::string>> given{
        {"--x", problem.b},
        {"--y", problem.c},
        {"--seed", problem.seed},
        {"--alpha", problem.alpha},
        {"--beta", problem.beta},
        {"--dtype", std::string(dtype_of<T>.name)},
        {"--format", form_text(report)}};
    for (const auto& [option, value] : given) {
      if (!value.empty()) words.insert(words.end(), {option, value});
    }
    if (options_.timing_only) words.emplace_back("--timing-only");
    return shell_command(words);
  }

  const Options& options_;
  SparseProblem<T> problem_;
};

void print_measured(const Json& report) {
  std::string_view label = "measured";
  for (const Json& form : report.value("measured", Json::array())) {
    if (form.contains("refusal")) {
      print_line(std::exchange(label, ""),
                 fmt::format("{:<7}{}", form_text(form), form["refusal"].get<std::string>()));
      continue;
    }
    const std::string time = form.contains("cycles")
                                 ? form["cycles"].dump() + " cycles"
                                 : fmt::format("{:.4g} ms", 1e3 * form["seconds"].get<double>());
    print_line(std::exchange(label, ""),
               fmt::format("{:<7}{:>16}{:>9.3g} GFLOP/s{:>12}{}", form_text(form), time,
                           form["gflops"].get<double>(), format_bytes(form["matrix_bytes"]),
                           form["format"] == report["format"] ? "  chosen" : ""));
  }
}

void print_text(const Json& report, const std::optional<Machine>& machine) {
  const Json& matrix = report["attributes"];
  const auto number = [&](const char* key) { return matrix[key].get<double>(); };
  if (machine) print_line("machine", machine_text(*machine));
  print_line("product", product_text(report));
  print_line("rows", fmt::format("{:.1f} entries on average, with a deviation of {:.1f}; the longest has {}",
                                 number("mean_row"), number("row_deviation"), number("longest_row")));
  print_line("sample", fmt::format("bandwidth {0}; {1:.0f}% on diagonals; {2}x{2} blocks are {3:.0f}% full",
                                   number("bandwidth"), 100 * number("diagonal_share"), number("block"),
                                   100 * number("block_fill")));
  print_line("format",
             fmt::format("{} in {}, because {}", form_text(report), format_bytes(report["matrix_bytes"]),
                         report["reason"].get<std::string>()));
  print_measured(report);
  if (machine) {
    print_counted(report);
  } else {
    print_line("kernel", fmt::format("{} on {} thread(s)", report["kernel"].get<std::string>(),
                                     report["threads"].get<Index>()));
    print_line("analysis", fmt::format("{:.4g} ms", 1e3 * report["analysis_seconds"].get<double>()));
    print_timed(report);
  }
  print_line("check", outcome_text(report));
  if (machine) print_line("replay", report["replay"].get<std::string>());
}

}  // namespace

int spmv_command(const Options& options) {
  const bool simulated = !options.machine.machine.empty();
  if (!simulated &&
      (options.timing_only || !options.machine.settings.empty() || !(options.report + options.trace).empty()))
    throw InputError(
        "--set, --timing-only, --report and --trace are for a simulation; add --machine, or leave them out");
  if (simulated && !options.threads.empty())
    throw InputError("--threads is for this CPU; leave it or --machine out");
  const AskedForm asked = parse_format(options.format);
  const Index threads = options.threads.empty() ? default_threads()
                                                : parse_integer(options.threads, "--threads", 1, max_threads);
  const std::optional<Machine> machine =
      simulated ? std::optional(load_machine(options.machine)) : std::nullopt;
  options.check_outputs();
  SparseFiles files(options.problem);
  const Json report = visit(Dtype(files.dtype), [&]<class T>(T) {
    const SparseRun<T> run(options, std::move(files));
    return machine ? run.on_machine(asked, *machine) : run.on_host(asked, threads);
  });
  options.json ? print_json(report) : print_text(report, machine);
  return conclude(report);
}

}  // namespace weft::cli
