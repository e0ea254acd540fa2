#include "cli/report.hpp"

#include <fmt/format.h>

#include <cctype>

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
  return {{"m", shape.m}, {"n", shape.n}, {"k", shape.k}, {"dtype", problem.dtype().name}};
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
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

void print_json(const Json& report) {
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_line(std::string_view label, std::string_view text) {
  fmt::print("{:<12}{}\n", label, printable(text));
}

std::string product_text(const Problem& problem) {
  const Shape& shape = problem.shape();
  return fmt::format("{}x{}x{} in {}", shape.m, shape.n, shape.k, problem.dtype().name);
}

std::string outcome_text(const Outcome& outcome) {
  if (outcome.checksum.empty()) return "not run: timing only";
  const char* const verdict = !outcome.verified ? "skipped" : *outcome.verified ? "passed" : "FAILED";
  return fmt::format("{} (checksum {})", verdict, outcome.checksum);
}

int conclude(const Outcome& outcome) {
  if (outcome.verified.value_or(true)) return 0;
  fmt::print(stderr, "weft: the check failed, and no result was written: {}\n", outcome.fault);
  return 1;
}

std::string printable(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return line;
}

}  // namespace weft::cli
