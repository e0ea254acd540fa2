// The commands. Each prints its report and returns the exit status, or throws InputError.
#pragma once

#include <string>

#include "cli/machine_file.hpp"
#include "cli/problem.hpp"
#include "cli/report.hpp"
#include "model/objective.hpp"

namespace weft::cli {

/// The command line, as typed. An empty string was not given.
struct Options {
  MachineOptions machine;
  ProblemOptions problem;
  std::string workload;
  std::string block, plan, algorithm, distribution;
  std::string place, deal, report, trace;
  std::string threads, grid, kernel;
  std::string pattern, load, packet_flits;
  std::string objective, budget, results;
  std::vector<std::string> varied;
  std::string format;
  bool measure = false;
  bool tune = false;
  bool toml = false;
  bool timing_only = false;
  bool explain = false;
  bool json = false;

  PlanRequest plan_request() const;
  Objective parsed_objective() const;

  /// Throws InputError if one cannot be written, or if a report would replace an input or stored results.
  void check_outputs() const;
};

/// Throws InputError if it is not a GEMM.
void refuse_tuning_of(const Problem& problem);

int sim_command(const Options& options);
int run_command(const Options& options, const Job& job);
int spmv_command(const Options& options);
int tune_command(const Options& options);
int tune_host_command(const Options& options);
int sweep_command(const Options& options, const Job& job);
int noc_command(const Options& options);
int info_command(const Options& options);

}  // namespace weft::cli
