#include "cli/workload.hpp"

#include "cli/explanation.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "tune/children.hpp"

namespace weft::cli {
namespace {

void print_row(std::size_t width, std::string_view name, std::string_view shape, const Json& report,
               bool simulated) {
  const std::string time = simulated ? fmt::format("{:>13} cycles {:5.1f}%", report["cycles"].get<Index>(),
                                                   100 * report["efficiency"].get<double>())
                                     : fmt::format("{:10.4g} ms", 1e3 * report["seconds"].get<double>());
  const std::string bottleneck = report.value("bottleneck", "");
  fmt::print("{:<{}}  {:<18}{} {:9.4g} GFLOP/s  {}{}{}\n", printable(name), width, shape, time,
             report["gflops"].get<double>(), verdict_text(report), bottleneck.empty() ? "" : "  ",
             bottleneck.substr(0, bottleneck.find(':')));
  std::fflush(stdout);
}

std::vector<Layer> checked_layers(const Options& options, const LayerRunner& runner) {
  std::vector<Layer> layers = layers_of(options);
  for (const Layer& layer : layers) {
    try {
      runner.check(options_for(layer, options));
    } catch (const InputError& error) {
      throw InputError("{}, layer {}: {}", options.workload, layer.name, error.what());
    }
  }
  return layers;
}

}  // namespace

std::vector<Layer> layers_of(const Options& options) {
  const ProblemOptions& problem = options.problem;
  if (!(problem.shape + problem.a + problem.b + problem.c + problem.out + options.report + options.trace)
           .empty()) {
    throw InputError(
        "--workload names many products; leave out --shape, --a, --b, --c, --out, --report and --trace, "
        "which are for one");
  }
  if (!problem.op.empty() && lower_case(problem.op) != "gemm")
    throw InputError("--workload names GEMMs; leave out --op");
  return read_workload(options.workload);
}

Options options_for(const Layer& layer, Options options) {
  options.problem.shape = to_text(layer.shape);
  return options;
}

Json total_of(const Json& layers, bool simulated) {
  const auto sum = [&](const auto& value_of) {
    decltype(value_of(layers.front())) total{};
    for (const Json& layer : layers) total += value_of(layer);
    return total;
  };
  const auto sum_of = [&](const char* key) {
    return sum([&](const Json& layer) { return layer[key].get<double>(); });
  };
  const char* const time = simulated ? "simulated_seconds" : "seconds";
  const double gflops =
      sum([&](const Json& layer) { return layer["gflops"].get<double>() * layer[time].get<double>(); }) /
      sum_of(time);
  Json total{{time, sum_of(time)}, {"gflops", gflops}, {"verified", layers.front()["verified"]}};
  for (const Json& layer : layers) {
    if (layer["verified"] == false) total["verified"] = false;
  }
  if (simulated) {
    total["cycles"] = sum([](const Json& layer) { return layer["cycles"].get<Index>(); });
    for (const char* key : {"default_cycles", "baseline_cycles", "simulations"}) {
      const auto has_it = [&](const Json& layer) { return layer.contains(key) && layer[key].is_number(); };
      if (std::all_of(layers.begin(), layers.end(), has_it)) total[key] = std::llround(sum_of(key));
    }
    total["efficiency"] = gflops / layers.front()["peak_gflops"].get<double>();
    total["energy_joules"] = sum_of("energy_joules");
  }
  return total;
}

int run_workload(const Options& options, const LayerRunner& runner, const Job& job) {
  std::vector<Layer> layers;
  job.together([&] { layers = checked_layers(options, runner); });
  job.require_same(std::to_string(layers.size()));
  std::size_t width = std::string_view("total").size();
  for (const Layer& layer : layers) width = std::clamp<std::size_t>(layer.name.size(), width, 40);
  Json reports = Json::array();
  const bool simulated = runner.kind != LayerRunner::Kind::native;
  int status = 0;
  for (const Layer& layer : layers) {
    const auto run = [&] { return runner.run(options_for(layer, options)); };
    const Json result = runner.kind == LayerRunner::Kind::simulated
                            ? Json::parse(tune::in_child([&] { return dump(run()); }))
                            : run();
    if (result.is_null()) break;
    Json& report = reports.emplace_back(Json{{"name", layer.name}});
    report.update(result);
    if (!options.json) print_row(width, layer.name, to_text(layer.shape), report, simulated);
    if (!options.json && runner.details) {
      for (const std::string& line : runner.details(report)) fmt::print("    {}\n", printable(line));
    }
    if (!options.json) print_candidates(report);
    status = std::max(status, conclude(report));
  }
  if (reports.empty()) throw std::runtime_error("stopped before the first layer had a result");
  Json total = total_of(reports, simulated);
  if (reports.size() < layers.size()) total["layers_left_out"] = layers.size() - reports.size();
  if (options.json) {
    total["layers"] = std::move(reports);
    print_json(total);
  } else {
    print_row(width, "total", reports.size() < layers.size() ? "of those above" : "", total, simulated);
  }
  return status;
}

}  // namespace weft::cli
