#include "cli/report.hpp"

#include <fmt/format.h>

#include <cctype>

#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_=+,./:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

Json describe(const Problem& problem) {
  const Shape& shape = problem.shape();
  Json report{{"m", shape.m}, {"n", shape.n}, {"k", shape.k}, {"dtype", problem.dtype().name}};
  if (problem.is_matvec()) report["op"] = op_names[static_cast<std::size_t>(problem.op())];
  if (const auto count = problem.batch()) report["batch"] = *count;
  return report;
}

Json describe(const Blocking& block) {
  return {{"mr", block.mr}, {"nr", block.nr}, {"kc", block.kc}, {"mc", block.mc}, {"nc", block.nc}};
}

Json describe_plan(std::string_view text) {
  Json json;
  for (const std::string& item : split(text, ',')) {
    const auto [key, value] = parse_assignment(item, "plan");
    json[key] = Json::accept(value) ? Json::parse(value) : Json(value);
  }
  return json;
}

void add_outcome(Json& report, const Outcome& outcome) {
  report["verified"] = outcome.verified ? Json(*outcome.verified) : Json();
  report["checksum"] = outcome.checksum.empty() ? Json() : Json(outcome.checksum);
  if (!outcome.fault.empty()) report["fault"] = outcome.fault;
}

Json breakdown_of(const sim::CoreTime& time, double available) {
  const auto share = [&](double cycles) { return available > 0 ? cycles / available : 0; };
  return {{"compute", share(time.compute)},
          {"pack", share(time.pack)},
          {"memory", share(time.memory())},
          {"network", share(time.network)},
          {"synchronisation", share(time.synchronisation)},
          {"idle", std::max(1 - share(time.total()), 0.0)}};
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

std::string dump(const Json& report) { return report.dump(2, ' ', false, Json::error_handler_t::replace); }

void print_json(const Json& report) { fmt::print("{}\n", dump(report)); }

void print_line(std::string_view label, std::string_view text) {
  fmt::print("{:<12}{}\n", label, printable(text));
}

void print_timed(const Json& report) {
  print_line("time", fmt::format("{:.4g} ms (best of {})", 1e3 * report["seconds"].get<double>(),
                                 report["runs"].get<Index>()));
  print_line("speed", fmt::format("{:.4g} GFLOP/s", report["gflops"].get<double>()));
}

std::string machine_text(const Machine& machine) {
  return fmt::format("{}: {} nodes of {} core{} at {} MHz", machine.name, to_text(machine.grid),
                     machine.cores_per_node, machine.cores_per_node == 1 ? "" : "s", machine.clock_mhz);
}

std::string settings_text(const Json& settings) {
  std::string text;
  for (const auto& item : settings.items()) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", item.key(),
                        item.value().is_string() ? item.value().get<std::string>() : item.value().dump());
  }
  return text;
}

std::string product_text(const Json& report) {
  if (report.contains("op")) {
    return fmt::format(
        "{} of {}x{}{} in {}", report["op"].get<std::string>(), report["m"].get<Index>(),
        report["k"].get<Index>(),
        report.contains("nnz") ? fmt::format(" with {} entries", report["nnz"].get<Index>()) : "",
        report["dtype"].get<std::string>());
  }
  return fmt::format("{}{} in {}", report.contains("batch") ? report["batch"].dump() + " problems of " : "",
                     to_text(Shape{report["m"], report["n"], report["k"]}),
                     report["dtype"].get<std::string>());
}

std::string verdict_text(const Json& report) {
  return report["verified"].is_null() ? "not run" : report["verified"] == true ? "passed" : "FAILED";
}

std::string outcome_text(const Json& report) {
  const Json& checksum = report["checksum"];
  return verdict_text(report) +
         (checksum.is_null() ? ": timing only" : fmt::format(" (checksum {})", checksum.get<std::string>()));
}

int conclude(const Json& report) {
  if (!report.contains("fault")) return 0;
  fmt::print(stderr, "weft: the check failed, and no result was written: {}\n",
             report["fault"].get<std::string>());
  return 1;
}

}  // namespace weft::cli
