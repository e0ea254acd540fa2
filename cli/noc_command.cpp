// `weft noc`: a machine's network alone, under synthetic traffic.
#include <array>
#include <chrono>
#include <limits>

#include "cli/commands.hpp"
#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"
#include "sim/synthetic_traffic.hpp"

namespace weft::cli {

int noc_command(const Options& options) {
  static constexpr std::array<std::string_view, 3> patterns{"uniform", "transpose", "tornado"};
  const Machine machine = load_machine(options.machine);
  const std::size_t pattern =
      parse_choice(options.pattern.empty() ? "uniform" : options.pattern, patterns, "--pattern");
  sim::SyntheticLoad load{
      sim::Pattern(pattern), parse_positive(options.load, "--load", 1),
      options.packet_flits.empty() ? 4 : parse_integer(options.packet_flits, "--packet-flits", 1, 4096)};
  if (!options.problem.seed.empty())
    load.seed = parse_integer(options.problem.seed, "--seed", 0, std::numeric_limits<Index>::max());
  if (load.pattern == sim::Pattern::transpose && machine.grid.rows != machine.grid.cols) {
    throw InputError(
        "--pattern transpose needs a square grid, and this one is {}; set grid.rows and grid.cols alike",
        to_text(machine.grid));
  }
  const auto began = std::chrono::steady_clock::now();
  const sim::SyntheticResult result = sim::run_synthetic(machine, load);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  const bool saturated = result.accepted < 0.97 * load.flits_per_node_cycle;
  if (options.json) {
    print_json({{"machine", machine.name},
                {"pattern", patterns[pattern]},
                {"load", load.flits_per_node_cycle},
                {"packet_flits", load.packet_flits},
                {"latency", result.latency_cycles},
                {"accepted", result.accepted},
                {"saturated", saturated},
                {"hops", result.mean_hops},
                {"flit_hops", result.flit_hops},
                {"seconds", seconds}});
    return 0;
  }
  print_line("machine", machine_text(machine));
  print_line("traffic", fmt::format("{}, {} flits a cycle from each node, in packets of {}",
                                    patterns[pattern], load.flits_per_node_cycle, load.packet_flits));
  print_line("latency",
             fmt::format("{:.2f} cycles, over {:.2f} hops", result.latency_cycles, result.mean_hops));
  print_line("accepted", fmt::format("{:.4f} flits a cycle for each node{}", result.accepted,
                                     saturated ? ": saturated, so the latency grows with the run" : ""));
  print_line("speed", fmt::format("{:.3g} million flit-hops a second", result.flit_hops / seconds / 1e6));
  return 0;
}

}  // namespace weft::cli
