#include <filesystem>
#include <fstream>

#include "cli/commands.hpp"
#include "cli/output_file.hpp"
#include "model/plan_text.hpp"

namespace weft::cli {

PlanRequest Options::plan_request() const {
  PlanRequest request = parse_plan_request(block, plan);
  if (!algorithm.empty()) request.algorithm = parse_algorithm(algorithm);
  if (!distribution.empty()) request.weighted = parse_weighted(distribution);
  request.placement = parse_placement(place);
  return request;
}

Objective Options::parsed_objective() const {
  return objective.empty() ? Objective::time : parse_objective(objective);
}

void Options::check_outputs() const {
  if (timing_only && !problem.out.empty())
    throw InputError("--timing-only computes nothing for --out to write; leave one of them out");
  OutputFile::check_all({problem.out, results, report, trace});
  std::error_code absent;
  for (const std::string& input : {machine.machine, problem.a, problem.b, problem.c}) {
    if (std::filesystem::equivalent(problem.out, input, absent) && !is_numpy(input))
      throw InputError("{}: it is an input, and --out would replace it with a .npy file; name another file",
                       input);
  }
  if (lower_case(problem.out).ends_with(".mtx") && std::filesystem::exists(problem.out, absent) &&
      !is_numpy(problem.out))
    throw InputError("{}: --out writes .npy, and would replace this matrix; name another file", problem.out);
  for (const std::string& page : {report, trace}) {
    for (const std::string& input : {machine.machine, workload, problem.a, problem.b, problem.c}) {
      if (std::filesystem::equivalent(page, input, absent))
        throw InputError("{}: it is an input, and a report would replace it; name another file", page);
    }
    std::string start(4096, '\0');
    std::ifstream(page).read(start.data(), std::ssize(start));
    if (start.starts_with("weft-profile") || start.find("point,weft,sweep") < start.find('\n'))
      throw InputError("{}: it holds a profile or a sweep, and a report would replace it; name another file",
                       page);
  }
}

void refuse_tuning_of(const Problem& problem) {
  if (problem.is_matvec())
    throw InputError("only GEMM is tuned; leave out --op, or try its plan's keys with 'weft sweep --vary'");
}

}  // namespace weft::cli
