// The `weft` command: its command line and its exit status.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

#ifdef WEFT_HAS_MPI
#include "cli/mpi_job.hpp"
#endif

namespace weft::cli {

namespace {

constexpr int failed = 1;
constexpr int bad_input = 2;

CLI::Option* add_text(CLI::App& command, const char* name, std::string& value, const char* form,
                      const char* help) {
  const auto not_empty = [](const std::string& text) { return text.empty() ? "the value is empty" : ""; };
  return command.add_option(name, value, help)->type_name(form)->check(not_empty)->take_last();
}

void add_machine(CLI::App& command, MachineOptions& options, bool required,
                 const std::string& name = "machine") {
  command.add_option(name, options.machine, "A TOML file, or a shipped machine such as redefine")
      ->type_name(name.starts_with('-') ? "MACHINE" : "")
      ->required(required);
  command.add_option("--set", options.settings, "Change one key of the machine; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_product(CLI::App& command, Options& options) {
  ProblemOptions& problem = options.problem;
  add_text(command, "--shape", problem.shape, "MxNxK", "Multiply random matrices: C is MxN, summed over K");
  add_text(command, "--op", problem.op, "NAME",
           "gemm (the default); or gemv, symv or hemv, with --shape MxN");
  add_text(command, "--dtype", problem.dtype, "TYPE", "f32 (the default), f64, c32, c64, f16, bf16 or f128");
  add_text(command, "--seed", problem.seed, "S", "Seed of the random matrices (default 1)");
  add_text(command, "--a", problem.a, "FILE", "Read A from a .npy or Matrix Market file");
  add_text(command, "--b", problem.b, "FILE", "Read B from a .npy or Matrix Market file");
  add_text(command, "--c", problem.c, "FILE", "Read the starting C from a .npy or Matrix Market file");
  add_text(command, "--workload", options.workload, "FILE",
           "Multiply each row of a CSV file with columns M, N and K");
  add_text(command, "--trans", problem.trans, "XY", "For A and B: N, T or C (default NN)");
  add_text(command, "--alpha", problem.alpha, "X", "C = alpha A B + beta C (default 1)");
  add_text(command, "--beta", problem.beta, "X", "Default 0, or 1 with --c");
  add_text(command, "--block", options.block, "KEY=N,...", "Any of mr, nr, kc, mc, nc")->join(',');
  add_text(command, "--algorithm", options.algorithm, "NAME",
           "auto (the default); c, a or b, for the operand that stays; or 3d");
  add_text(
      command, "--plan", options.plan, "KEY=VALUE,...",
      "Any of order and forks; on a grid, of grid, layers, panel, lookahead, tile_m, tile_n and collective; "
      "on one native node, of pack, form, transposed, split, buffered and edge")
      ->join(',');
}

/// For the commands that compute it.
void add_result(CLI::App& command, Options& options) {
  add_text(command, "--out", options.problem.out, "FILE", "Write the result as a .npy file");
  add_text(command, "--batch", options.problem.batch, "N",
           "Multiply so many separate problems of this shape");
  command.add_flag("--no-verify", options.problem.no_verify, "Skip the check of the result");
  command.add_flag("--explain", options.explain,
                   "Also list the plans that were weighed, with their steps and costs");
}

CLI::App& add_simulating(CLI::App& app, const char* name, const char* help, Options& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_machine(command, options.machine, true);
  add_product(command, options);
  add_text(command, "--place", options.place, "a=W,b=W,c=W",
           "Where each operand starts: dram (the default) or local")
      ->join(',');
  add_text(command, "--distribution", options.distribution, "NAME",
           "weighted (the default on unequal nodes) or uniform");
  add_text(command, "--report", options.report, "FILE", "Write an HTML page that explains the result");
  command.add_flag("--timing-only", options.timing_only,
                   "Skip the arithmetic, as tune and sweep always do; the cycles are the same");
  return command;
}

CLI::App& add_tune(CLI::App& app, Options& options) {
  CLI::App& tune = add_simulating(app, "tune", "Find the best plan for a machine, or for 'host'", options);
  add_text(tune, "--objective", options.objective, "NAME",
           "time (the default), energy, or edp for their product");
  add_text(tune, "--budget", options.budget, "SECONDS", "Search for up to this long");
  add_text(tune, "--threads", options.threads, "N",
           "For the host; by default, every core that this process may use");
  add_text(tune, "--out", options.results, "FILE",
           "For the host: the profile to add to (default weft-profile.txt)");
  return tune;
}

CLI::App& add_sweep(CLI::App& app, Options& options) {
  CLI::App& sweep = add_simulating(app, "sweep", "Simulate every combination of some keys' values", options);
  sweep
      .add_option(
          "--vary", options.varied,
          "A machine or plan key: KEY=1,2,4 or KEY=1..8 or KEY=1..9:2 or KEY=1..64:x2; may be repeated")
      ->type_name("KEY=VALUES")
      ->allow_extra_args(false)
      ->required();
  sweep.add_flag("--tune", options.tune, "Tune the plan at each point");
  add_text(sweep, "--objective", options.objective, "NAME", "With --tune: time (the default), energy or edp");
  add_text(sweep, "--out", options.results, "FILE", "The CSV file to write, or to carry on")->required();
  return sweep;
}

CLI::App& add_spmv(CLI::App& app, Options& options) {
  CLI::App& spmv =
      *app.add_subcommand("spmv", "Multiply a sparse matrix by a vector, on this CPU or a simulated machine");
  ProblemOptions& problem = options.problem;
  add_text(spmv, "matrix", problem.a, "", "A Matrix Market file")->required();
  add_text(spmv, "--x", problem.b, "FILE",
           "Read x from a .npy or Matrix Market file; by default it is all ones");
  add_text(spmv, "--seed", problem.seed, "S", "Draw a random x instead");
  add_text(spmv, "--y", problem.c, "FILE", "Read the starting y");
  add_text(spmv, "--alpha", problem.alpha, "X", "y = alpha A x + beta y (default 1)");
  add_text(spmv, "--beta", problem.beta, "X", "Default 0, or 1 with --y");
  add_text(spmv, "--dtype", problem.dtype, "TYPE",
           "f32, f64, c32 or c64; by default f64, or c64 if a file is complex");
  add_text(spmv, "--out", problem.out, "FILE", "Write y as a .npy file");
  add_text(spmv, "--format", options.format, "NAME",
           "auto (the default), csr, sell, or bcsr with or without a side, as bcsr3");
  spmv.add_flag("--measure", options.measure, "Also time every format");
  spmv.add_flag("--no-verify", problem.no_verify, "Skip the check of the result");
  add_text(spmv, "--threads", options.threads, "N", "Default: every core that this process may use");
  add_machine(spmv, options.machine, false, "--machine");
  spmv.add_flag("--timing-only", options.timing_only, "With --machine: skip the arithmetic");
  add_text(spmv, "--report", options.report, "FILE",
           "With --machine: write an HTML page that explains the result");
  add_text(spmv, "--trace", options.trace, "FILE", "With --machine: write a trace for Perfetto");
  return spmv;
}

/// CLI11 would only say that the word was not expected.
void refuse_extras(const CLI::App& app, const CLI::App& command) {
  const std::vector<std::string> extras = command.remaining();
  if (extras.empty()) return;
  std::vector<std::string> names;
  for (const CLI::App* known : command.get_subcommands({})) names.push_back(known->get_name());
  for (const CLI::Option* known : command.get_options()) {
    if (known->nonpositional()) names.push_back(known->get_name());
  }
  const std::string word = extras.front().substr(0, extras.front().find('='));
  if (command.get_parent() != nullptr && !word.starts_with('-')) {
    throw InputError("{}: '{}' belongs to no option; see 'weft {} --help'", command.get_name(), word,
                     command.get_name());
  }
  for (const CLI::App* other : app.get_subcommands({})) {
    if (other->get_option_no_throw(word) == nullptr) continue;
    throw InputError("{} goes only after a command that takes it, such as 'weft {}'", word,
                     other->get_name());
  }
  throw InputError("'{}' is unknown; did you mean '{}'?", word,
                   nearest(word, std::vector<std::string_view>(names.begin(), names.end())));
}

/// The exit status, if the line only asked for help or for the version.
std::optional<int> parse(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see 'weft --help'", error.what());
  }
  refuse_extras(app, app);
  for (const CLI::App* command : app.get_subcommands()) refuse_extras(app, *command);
  return {};
}

int dispatch(int argc, char** argv, const Job& job) {
  Options options;
  CLI::App app("One GEMM, on a simulated many-core co-processor and on your CPU.", "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.allow_extras()->require_subcommand(0, 1);

  CLI::App& sim = add_simulating(app, "sim", "Multiply on a simulated machine", options);
  add_result(sim, options);
  add_text(sim, "--deal", options.deal, "WHO", "With --batch: whether cores or nodes take whole problems");
  add_text(sim, "--trace", options.trace, "FILE", "Write a trace for Perfetto");

  CLI::App& run = *app.add_subcommand("run", "Multiply on this CPU, or under mpirun on all the ranks");
  add_product(run, options);
  add_result(run, options);
  add_text(run, "--threads", options.threads, "N", "Default: every core that this process may use");
  add_text(run, "--grid", options.grid, "RxC",
           "Run eSUMMA on this grid of thread groups, or of the MPI ranks");
  add_text(run, "--kernel", options.kernel, "NAME", "auto, or one that 'weft info' lists");

  CLI::App& spmv = add_spmv(app, options);
  CLI::App& tune = add_tune(app, options);
  CLI::App& sweep = add_sweep(app, options);

  CLI::App& noc = *app.add_subcommand("noc", "Drive a machine's network with synthetic traffic");
  add_machine(noc, options.machine, true);
  add_text(noc, "--pattern", options.pattern, "NAME", "uniform (the default), transpose or tornado");
  add_text(noc, "--load", options.load, "X", "Flits that each node offers in a cycle, up to 1")->required();
  add_text(noc, "--packet-flits", options.packet_flits, "P", "Default 4");
  add_text(noc, "--seed", options.problem.seed, "S", "Default 1");

  CLI::App& info = *app.add_subcommand("info", "Describe this CPU, or a machine");
  add_machine(info, options.machine, false);
  info.add_flag("--toml", options.toml, "Print it as a machine file; for the host, from short measurements");

  for (CLI::App* command : {&sim, &run, &spmv, &tune, &sweep, &noc, &info})
    command->add_flag("--json", options.json, "Print one JSON document");
  job.require_same(fmt::format("{}", fmt::join(argv + 1, argv + argc, "\n")));
  std::optional<int> answered;
  job.together([&] { answered = parse(app, argc, argv); });
  if (answered) return *answered;
  if (sim) return sim_command(options);
  if (run) return run_command(options, job);
  if (spmv) return spmv_command(options);
  if (tune) return options.machine.machine == "host" ? tune_host_command(options) : tune_command(options);
  if (sweep) return sweep_command(options, job);
  if (noc) return noc_command(options);
  if (info) return info_command(options);
  throw InputError("no command is named; try 'weft sim redefine --shape 512x512x512', or 'weft --help'");
}

std::unique_ptr<Job> join_job() {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return std::make_unique<Job>();
#ifdef WEFT_HAS_MPI
  return std::make_unique<MpiJob>();
#else
  throw InputError(
      "this weft was built without MPI; install Open MPI's development files and build it again");
#endif
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  using namespace weft::cli;
  setenv("HWLOC_PLUGINS_PATH", "", 0);  // they take milliseconds to load, and know nothing of caches
  std::unique_ptr<Job> job = std::make_unique<Job>();
  const auto complain = [&](int status, std::string_view message) {
    job->fail(status, weft::printable(message));
    return status;
  };
  try {
    if (const std::string_view command = argc > 1 ? argv[1] : ""; command == "run" || command == "sweep")
      job = join_job();
    const int status = dispatch(argc, argv, *job);
    return std::fflush(stdout) == 0 ? status : complain(failed, "standard output could not be written");
  } catch (const weft::InputError& error) {
    return complain(bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return complain(bad_input, "out of memory; shrink the product, or raise this process's memory limit");
  } catch (const std::exception& error) {
    return complain(failed, error.what());
  }
}
