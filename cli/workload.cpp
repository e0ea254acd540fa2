#include "cli/workload.hpp"

#include "cli/workload_file.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "tune/children.hpp"

namespace weft::cli {
namespace {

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
    total["efficiency"] = gflops / layers.front()["peak_gflops"].get<double>();
    total["energy_joules"] = sum_of("energy_joules");
  }
  return total;
}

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
  const ProblemOptions& problem = options.problem;
  if (!(problem.shape + problem.a + problem.b + problem.c + problem.out + options.report + options.trace)
           .empty()) {
    throw InputError(
        "--workload names many products; leave out --shape, --a, --b, --c, --out, --report and --trace, "
        "which are for one");
  }
  std::vector<Layer> layers = read_workload(options.workload);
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

int run_workload(const Options& options, const LayerRunner& runner, const Job& job) {
  std::vector<Layer> layers;
  job.together([&] { layers = checked_layers(options, runner); });
  std::size_t width = std::string_view("total").size();
  for (const Layer& layer : layers) width = std::clamp<std::size_t>(layer.name.size(), width, 40);
  Json reports = Json::array();
  int status = 0;
  for (const Layer& layer : layers) {
    const auto run = [&] { return runner.run(options_for(layer, options)); };
    Json& report = reports.emplace_back(Json{{"name", layer.name}});
    report.update(runner.simulated ? Json::parse(tune::in_child([&] { return dump(run()); })) : run());
    if (!options.json) print_row(width, layer.name, to_text(layer.shape), report, runner.simulated);
    status = std::max(status, conclude(report));
  }
  Json total = total_of(reports, runner.simulated);
  if (options.json) {
    total["layers"] = std::move(reports);
    print_json(total);
  } else {
    print_row(width, "total", "", total, runner.simulated);
  }
  return status;
}

}  // namespace weft::cli
