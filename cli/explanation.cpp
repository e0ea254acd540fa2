#include "cli/explanation.hpp"

#include <fmt/format.h>

#include <set>

#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::array stage_names{"fetch", "all-gather", "all-to-all", "update", "reduce-scatter", "store"};
constexpr ByRole<const char*> role_names{{"A", "B", "C"}};

std::string algorithm_text(const Json& report) {
  const std::string name = report["algorithm"];
  return name == "3d" ? "eSUMMA3D" : fmt::format("eSUMMA2D-{:c}", std::toupper(name[0]));
}

std::string step_text(const Schedule& schedule, const Move& move, const Dtype& dtype) {
  const char* const stage = stage_names[static_cast<std::size_t>(move.stage)];
  if (move.stage == Stage::update) return fmt::format("update {}", to_text(schedule.block()));
  const std::string bytes = format_bytes(real(move.elements * dtype.bytes()));
  if (move.peers.size == 1) return fmt::format("{} {}, {}", stage, role_names[move.role], bytes);
  return fmt::format("{} {} among {} nodes, {} each", stage, role_names[move.role], move.peers.size, bytes);
}

/// What became of the all-to-all and the all-gather, or the reduce-scatter, that an operand takes in general.
std::string route_text(const Schedule& schedule, Role role) {
  const char* const second = role == Role::c ? "reduce-scatter" : "all-gather";
  if (schedule.route(role) == Route::kept)
    return fmt::format("all-to-all and {} dropped: each node has its own", second);
  if (schedule.route(role) == Route::exchanged) return fmt::format("all-to-all and {} merged", second);
  return schedule.is_placed(role)
             ? "all-to-all dropped: the layouts agree"
             : fmt::format("all-to-all merged into the {}", role == Role::c ? "store" : "fetch");
}

Json describe(const Candidate& candidate, const Task& task) {
  const Plan& plan = candidate.plan;
  Json json{{"algorithm", to_text(plan.algorithm)},
            {"block", cli::describe(plan.nest.block)},
            {"plan", describe_plan(to_text(plan))}};
  if (!candidate.refusal.empty()) {
    json["refused"] = candidate.refusal;
    return json;
  }
  const Schedule schedule = candidate.schedule(task.shape);
  json["estimated_cycles"] = std::llround(candidate.estimate.cycles);
  if (candidate.simulated_cycles) json["simulated_cycles"] = *candidate.simulated_cycles;
  for (const Estimate::Line& line : candidate.estimate.lines) {
    if (line.cycles == 0) continue;
    json["steps"].push_back({{"step", step_text(schedule, line.move, task.dtype)},
                             {"times", std::llround(line.times)},
                             {"cycles", std::llround(line.cycles)}});
  }
  for (const Role role : roles) json["routes"][lower_case(role_names[role])] = route_text(schedule, role);
  return json;
}

void print_steps(const Json& candidate) {
  fmt::print("{:16}{}\n", "", settings_text(candidate["plan"]));
  for (const Json& step : candidate.value("steps", Json::array())) {
    fmt::print("{:>14}    {} x {}\n", step["cycles"].get<Index>(), step["times"].get<Index>(),
               step["step"].get<std::string>());
  }
  for (const Role role : roles)
    fmt::print("{:18}{}: {}\n", "", role_names[role],
               candidate["routes"][lower_case(role_names[role])].get<std::string>());
}

}  // namespace

Json describe_candidates(const Choice& choice, const Task& task) {
  Json all = Json::array();
  for (const Candidate& candidate : choice) all.push_back(describe(candidate, task));
  return all;
}

Json describe(const Balance& balance, const Machine& machine) {
  return {{"rows", balance.shares[0]}, {"cols", balance.shares[1]}, {"layers", balance.shares[2]},
          {"nodes", balance.ranks},    {"speed", balance.speed},    {"total_speed", machine.total_speed()}};
}

std::string plan_text(const Json& report) {
  return fmt::format("{}, {}", algorithm_text(report), settings_text(report["plan"]));
}

std::string shares_text(const Json& shares) {
  std::string text;
  for (const char* const key : {"rows", "cols", "layers"}) {
    const std::vector<double> each = shares[key];
    if (each.size() > 16) {
      text += fmt::format("{} {:.3g} to {:.3g}; ", key, *std::min_element(each.begin(), each.end()),
                          *std::max_element(each.begin(), each.end()));
    } else if (each.size() > 1) {
      text += fmt::format("{} {:.3g}; ", key, fmt::join(each, " "));
    }
  }
  return text + fmt::format("they use {:.5g} of a total speed of {:.5g}", shares["speed"].get<double>(),
                            shares["total_speed"].get<double>());
}

void print_candidates(const Json& report) {
  if (!report.contains("candidates")) return;
  fmt::print(
      "\nCandidates, with the steps of each algorithm's best. Transfers that overlap an update count once in "
      "a total.\n\n{:>14}\n",
      "est. cycles");
  std::set<std::string> detailed;
  for (const Json& candidate : report["candidates"]) {
    const Json& plan = candidate["plan"];
    const std::string name =
        fmt::format("{} on {}{}", algorithm_text(candidate), plan["grid"].get<std::string>(),
                    plan["layers"] > 1 ? fmt::format(" in {} layers", plan["layers"].get<Index>()) : "");
    if (candidate.contains("refused")) {
      const std::string why = candidate["refused"];
      fmt::print("{:>14}  {}: {}\n", "-", name, why.substr(0, why.find(':')));
      continue;
    }
    fmt::print(
        "{:>14}  {}{}{}\n", candidate["estimated_cycles"].get<Index>(), name,
        candidate.contains("simulated_cycles")
            ? fmt::format(", a close call: {} when simulated", candidate["simulated_cycles"].get<Index>())
            : "",
        detailed.empty() ? " (chosen)" : "");
    if (detailed.insert(candidate["algorithm"].get<std::string>()).second) print_steps(candidate);
  }
}

}  // namespace weft::cli
