// Races BLAS libraries through their BLAS names, each in a process of its own. docs/performance.md has the
// method.
#include <fmt/core.h>
#include <sched.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <map>
#include <optional>

#include "bench/race/plot.hpp"
#include "bench/race/runner.hpp"
#include "cli/output_file.hpp"
#include "gemm/cpu_quota.hpp"

namespace weft::race {
namespace {

struct Settings {
  std::vector<std::string> rivals;
  std::vector<std::string> beside;
  std::vector<std::string> classes{gemm_classes.begin(), gemm_classes.end()};
  std::vector<int> threads;
  std::string subject = "weft=" WEFT_LIBRARY;
  std::string plot;
  unsigned seed = 0;
  int shapes = 40;
  int rounds = 7;
};

/// Each library's seconds in each round, or none if it has no kernel for the trial. Turns alternate, so that
/// a change in the machine's speed meets all of them.
std::vector<std::vector<double>> time_all(const std::deque<Runner>& runners, const Trial& trial, int rounds) {
  std::vector<std::vector<double>> seconds(runners.size());
  std::optional<Answer> first;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < runners.size(); ++turn) {
      const std::size_t index = round % 2 == 0 ? turn : runners.size() - 1 - turn;
      const Answer answer = runners[index].take_turn(trial);
      if (answer.verdict == Verdict::wrong) {
        throw std::runtime_error(fmt::format("{} is wrong on {}", runners[index].name(), trial.text()));
      }
      if (answer.verdict != Verdict::right) continue;
      if (!first) first = answer;
      if (!(std::abs(answer.fingerprint - first->fingerprint) <= first->tolerance))
        throw std::runtime_error(
            fmt::format("{} differs from the first library on {}", runners[index].name(), trial.text()));
      seconds[index].push_back(answer.seconds);
    }
  }
  return seconds;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The median of the rounds' own ratios.
double speed_over(const std::vector<double>& subject, std::vector<double> other) {
  for (std::size_t round = 0; round < other.size(); ++round) other[round] /= subject[round];
  return median(other);
}

std::string summary(const Ratios& ratios, std::string_view against) {
  return fmt::format("| {} | {} | {} | {} | {:.2f} | {:.2f} |\n", ratios.class_name, ratios.threads, against,
                     ratios.values.size(), ratios.geometric_mean(), ratios.worst());
}

/// Prints a line for each shape. Returns the ratios by library, and against the fastest rival under "".
std::map<std::string, Ratios> race_class(const Settings& settings, const std::deque<Runner>& runners,
                                         const Ratios& empty) {
  std::map<std::string, Ratios> against;
  const auto add = [&](const std::string& name, double ratio) {
    against.try_emplace(name, empty).first->second.values.push_back(ratio);
  };
  std::mt19937 random(settings.seed);
  for (int shape = 0; shape < settings.shapes; ++shape) {
    const Trial trial = draw_trial(empty.class_name, random);
    const auto seconds = time_all(runners, trial, settings.rounds);
    if (seconds.front().empty()) continue;
    fmt::print("{:<54}", trial.text());
    std::vector<double> over_rivals;
    for (std::size_t index = 0; index < runners.size(); ++index) {
      if (seconds[index].empty()) continue;
      fmt::print(" {} {:5.1f}", runners[index].name(), trial.flops() / median(seconds[index]) / 1e9);
      const double ratio = speed_over(seconds.front(), seconds[index]);
      if (index > settings.rivals.size()) add(runners[index].name(), ratio);
      if (index > 0 && index <= settings.rivals.size()) over_rivals.push_back(ratio);
    }
    if (!over_rivals.empty()) {
      add("", *std::min_element(over_rivals.begin(), over_rivals.end()));
      fmt::print("  {:.2f}x", against.at("").values.back());
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  return against;
}

void race(const Settings& settings) {
  cli::OutputFile::check_all({settings.plot});
  std::string table =
      "| class | threads | against | shapes | geometric mean | worst |\n|---|---|---|---|---|---|\n";
  std::vector<Ratios> rows;
  for (const int threads : settings.threads) {
    std::deque<Runner> runners;
    runners.emplace_back(settings.subject, threads);
    for (const std::string& entry : settings.rivals) runners.emplace_back(entry, threads);
    for (const std::string& entry : settings.beside) runners.emplace_back(entry, threads);
    for (const std::string& class_name : settings.classes) {
      fmt::print("\n{} shapes on {} thread(s), in GFLOP/s\n", class_name, threads);
      for (const auto& [name, ratios] : race_class(settings, runners, {class_name, threads})) {
        table += summary(ratios, name.empty() ? "the fastest rival" : name);
        if (name.empty()) rows.push_back(ratios);
      }
    }
  }
  fmt::print("\n{}", table);
  if (!settings.plot.empty()) cli::write_file(settings.plot, plot(rows));
}

int run(int argc, char** argv) {
  Settings settings;
  settings.threads = {1};
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  const Index all = std::min<Index>(CPU_COUNT(&mask), cpu_quota().value_or(max_threads));
  if (all > 1) settings.threads.push_back(static_cast<int>(all));
  std::vector<std::string> all_classes = settings.classes;
  all_classes.insert(all_classes.end(), other_classes.begin(), other_classes.end());
  CLI::App app("Races BLAS libraries. A library is NAME=PATH, then any number of ,VARIABLE=VALUE.");
  app.add_option("rivals", settings.rivals, "The ratio is against the fastest of these on each shape")
      ->required();
  app.add_option("--seed", settings.seed, "Seed of the shapes")->required();
  app.add_option("--subject", settings.subject, "The library to compare with the others; by default weft");
  app.add_option("--beside", settings.beside, "A library that gets ratios of its own")
      ->allow_extra_args(false);
  app.add_option("--classes", settings.classes, "Of shapes; by default, those of GEMM")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(all_classes));
  app.add_option("--threads", settings.threads, "By default 1, then all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::PositiveNumber);
  app.add_option("--shapes", settings.shapes, "In each class")->check(CLI::PositiveNumber);
  app.add_option("--rounds", settings.rounds, "Turns that each library has on each shape")
      ->check(CLI::PositiveNumber);
  app.add_option("--plot", settings.plot, "Write an SVG");
  CLI11_PARSE(app, argc, argv);
  race(settings);
  return 0;
}

}  // namespace
}  // namespace weft::race

int main(int argc, char** argv) {
  try {
    return weft::race::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft_race: %s\n", error.what());
    return 1;
  }
}
