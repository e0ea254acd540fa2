#include "cli/machine_keys.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <sstream>

#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::array<std::string_view, 2> topology_names{"torus", "mesh"};
constexpr std::array<std::string_view, 2> kind_names{"cache", "scratchpad"};
constexpr std::array<std::string_view, 2> flag_names{"false", "true"};
constexpr std::array<std::string_view, 5> size_units{"B", "KiB", "MiB", "GiB", "TiB"};
constexpr double tebibyte = 0x1p40;
constexpr Index most_cache_lines = Index{1} << 24;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// "0:0, 3:1".
std::vector<GridPosition> parse_positions(std::string_view text, std::string_view what) {
  std::vector<GridPosition> positions;
  for (const std::string& item : split(text, ',')) {
    const auto place = split(item, ':');
    if (place.size() != 2)
      throw InputError("{} is '{}'; give one string of ROW:COL for each channel, such as \"0:0, 3:1\"", what,
                       text);
    positions.push_back({parse_integer(place[0], what, 0, max_grid_side - 1),
                         parse_integer(place[1], what, 0, max_grid_side - 1)});
  }
  return positions;
}

std::string positions_text(const std::vector<GridPosition>& positions) {
  std::string text;
  for (const GridPosition& at : positions)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ", ", at.row, at.col);
  return text.empty() ? "none" : text;
}

/// "1, 1, 0.5", with or without brackets around it or its rows.
std::vector<double> parse_speeds(std::string text, std::string_view what, double most) {
  std::replace_if(
      text.begin(), text.end(),
      [](char letter) { return std::string_view("[],;").find(letter) != std::string_view::npos; }, ' ');
  std::vector<double> speeds;
  std::istringstream words(text);
  for (std::string word; words >> word;)
    speeds.push_back(parse_positive(word, fmt::format("{}'s number {}", what, speeds.size() + 1), most));
  if (speeds.empty()) throw InputError("{} is empty; give one number for each node, or leave it out", what);
  return speeds;
}

void check_layer(const LayerSpec& layer, std::string_view name, const std::string& machine) {
  if (!layer.is_cache()) return;
  if (!std::has_single_bit(static_cast<std::uint64_t>(layer.line_bytes))) {
    throw InputError("{}: {}.line_bytes is {}; give a power of two", machine, name, layer.line_bytes);
  }
  if (layer.bytes < layer.ways * layer.line_bytes) {
    throw InputError(
        "{0}: {1}.size is {2} B, less than one set of {3} ways x {4} B lines; raise it, or lower {1}.ways",
        machine, name, layer.bytes, layer.ways, layer.line_bytes);
  }
  if (layer.bytes / layer.line_bytes > most_cache_lines) {
    throw InputError(
        "{0}: {1}.size is past the limit of {2} lines for a cache; lower it, or raise {1}.line_bytes",
        machine, name, most_cache_lines);
  }
}

}  // namespace

Index parse_size(std::string_view text, std::string_view what, double most) {
  std::string_view rest = text;
  double bytes = take_number(rest);
  const std::string unit = lower_case(trimmed(rest));
  bool known = unit.empty();
  for (std::size_t power = 0; power < size_units.size(); ++power) {
    if (unit != lower_case(size_units[power])) continue;
    bytes = std::ldexp(bytes, 10 * static_cast<int>(power));
    known = true;
  }
  if (!known || !(bytes >= 1 && bytes <= most) || bytes != std::floor(bytes)) {
    throw InputError(
        "{} is '{}'; give a whole number of bytes from 1 to {}, plain or in KiB, MiB, GiB or TiB", what, text,
        format_bytes(most));
  }
  return static_cast<Index>(bytes);
}

std::string size_text(Index bytes) {
  std::size_t power = 0;
  for (; bytes % 1024 == 0 && power + 1 < size_units.size(); ++power) bytes /= 1024;
  return fmt::format("{} {}", bytes, size_units[power]);
}

void MachineKey::set(std::string_view text, std::string_view source) const {
  if (optional && lower_case(text) == "none") {
    return std::visit(Overloaded{[](auto* value) { *value = {}; }, [](Size size) { *size.bytes = 0; }},
                      field);
  }
  const std::string what = fmt::format("{}: {}", source, name);
  std::visit(
      Overloaded{[&](Index* count) { *count = parse_integer(text, what, 1, static_cast<Index>(most)); },
                 [&](Size size) { *size.bytes = parse_size(text, what, most); },
                 [&](double* number) { *number = parse_positive(text, what, most); },
                 [&](Topology* topology) { *topology = Topology(parse_choice(text, topology_names, what)); },
                 [&](MemoryKind* kind) { *kind = MemoryKind(parse_choice(text, kind_names, what)); },
                 [&](bool* flag) { *flag = parse_choice(text, flag_names, what) == 1; },
                 [&](std::vector<GridPosition>* positions) { *positions = parse_positions(text, what); },
                 [&](std::vector<double>* speeds) { *speeds = parse_speeds(std::string(text), what, most); }},
      field);
}

std::string MachineKey::text() const {
  return std::visit(
      Overloaded{
          [](const auto* number) { return *number == 0 ? "none" : fmt::format("{}", *number); },
          [](Size size) { return size_text(*size.bytes); },
          [](Topology* topology) { return std::string(topology_names[static_cast<std::size_t>(*topology)]); },
          [](MemoryKind* kind) { return std::string(kind_names[static_cast<std::size_t>(*kind)]); },
          [](bool* flag) { return std::string(flag_names[*flag ? 1 : 0]); },
          [](std::vector<GridPosition>* positions) { return positions_text(*positions); },
          [](std::vector<double>* speeds) {
            return speeds->empty() ? "none" : fmt::format("{}", fmt::join(*speeds, ", "));
          }},
      field);
}

std::vector<MachineKey> keys_of(Machine& machine) {
  using Size = MachineKey::Size;
  return {{"clock_mhz", &machine.clock_mhz},
          {"grid.rows", &machine.grid.rows, max_grid_side},
          {"grid.cols", &machine.grid.cols, max_grid_side},
          {"node.cores", &machine.cores_per_node, 1024},
          {"node.speeds", &machine.speeds, 1000, true},
          {"core.vector_bytes", Size{&machine.core.vector_bytes}, 4096},
          {"core.fma_units", &machine.core.fma_units, 64},
          {"core.fma_latency_cycles", &machine.core.fma_latency_cycles, 64},
          {"core.issue_width", &machine.core.issue_width, 64},
          {"core.load_ports", &machine.core.load_ports, 64},
          {"core.registers", &machine.core.registers, 4096},
          {"core.splits_tiles", &machine.core.splits_tiles, 0, true},
          {"core.prefetches", &machine.core.prefetches, 0, true},
          {"core.matrix_side", &machine.core.matrix_side, 1024, true},
          {"core.matrix_flops_per_cycle", &machine.core.matrix_flops_per_cycle, 1e6, true},
          {"core.matrix_issue_cycles", &machine.core.matrix_issue_cycles, 1e6, true},
          {"orchestrator.start_cycles", &machine.orchestrator.start_cycles, 1e9, true},
          {"orchestrator.launch_cycles", &machine.orchestrator.launch_cycles},
          {"orchestrator.join_cycles", &machine.orchestrator.join_cycles},
          {"l1.kind", &machine.l1.kind},
          {"l1.size", Size{&machine.l1.bytes}, 0x1p30},
          {"l1.ways", &machine.l1.ways, 4096},
          {"l1.line_bytes", Size{&machine.l1.line_bytes}, 4096},
          {"l1.latency_cycles", &machine.l1.latency_cycles},
          {"l1.bytes_per_cycle", &machine.l1.bytes_per_cycle},
          {"local.kind", &machine.local.kind},
          {"local.size", Size{&machine.local.bytes}, tebibyte},
          {"local.ways", &machine.local.ways, 4096},
          {"local.line_bytes", Size{&machine.local.line_bytes}, 4096},
          {"local.latency_cycles", &machine.local.latency_cycles},
          {"local.bytes_per_cycle", &machine.local.bytes_per_cycle},
          {"dma.call_cycles", &machine.dma.call_cycles},
          {"dma.wake_cycles", &machine.dma.wake_cycles},
          {"dma.bytes_per_cycle", &machine.dma.bytes_per_cycle},
          {"noc.topology", &machine.noc.topology},
          {"noc.link_bytes_per_cycle", &machine.noc.link_bytes_per_cycle},
          {"noc.hop_cycles", &machine.noc.hop_cycles, 1e4},
          {"noc.interface_cycles", &machine.noc.interface_cycles, 1e4},
          {"noc.packet_bytes", Size{&machine.noc.packet_bytes}, 0x1p20},
          {"noc.header_bytes", Size{&machine.noc.header_bytes}, 4096},
          {"noc.multicast", &machine.noc.multicast},
          {"dram.size", Size{&machine.dram.bytes}, tebibyte},
          {"dram.channels", &machine.dram.channels, 4096},
          {"dram.positions", &machine.dram.positions, 0, true},
          {"dram.latency_cycles", &machine.dram.latency_cycles},
          {"dram.bytes_per_cycle", &machine.dram.bytes_per_cycle},
          {"energy.flop_pj", &machine.energy.flop_pj},
          {"energy.l1_pj_per_byte", &machine.energy.l1_pj_per_byte},
          {"energy.local_pj_per_byte", &machine.energy.local_pj_per_byte},
          {"energy.noc_pj_per_byte", &machine.energy.noc_pj_per_byte},
          {"energy.dram_pj_per_byte", &machine.energy.dram_pj_per_byte},
          {"energy.static_mw_per_core", &machine.energy.static_mw_per_core}};
}

void check_consistent(const Machine& machine) {
  check_layer(machine.l1, "l1", machine.name);
  check_layer(machine.local, "local", machine.name);
  if (!machine.speeds.empty() && std::ssize(machine.speeds) != machine.grid.nodes()) {
    throw InputError(
        "{}: node.speeds has {} number(s), but the {} grid has {} nodes; give one for each, row by row, or "
        "set it to none",
        machine.name, machine.speeds.size(), to_text(machine.grid), machine.grid.nodes());
  }
  const CoreSpec& core = machine.core;
  if (core.has_matrix_engine() != (core.matrix_flops_per_cycle > 0)) {
    throw InputError(
        "{}: a matrix engine needs both core.matrix_side and core.matrix_flops_per_cycle; give both or "
        "neither",
        machine.name);
  }
  if (core.matrix_issue_cycles > 0 && !core.has_matrix_engine()) {
    throw InputError("{}: core.matrix_issue_cycles is given, but there is no matrix engine; set it to none",
                     machine.name);
  }
  const std::vector<GridPosition>& positions = machine.dram.positions;
  if (!positions.empty() && machine.dram.channels > machine.grid.nodes()) {
    throw InputError(
        "{}: dram.positions needs at least a node for each channel; lower dram.channels, or set it to none",
        machine.name);
  }
  const auto outside = [&](const GridPosition& at) {
    return at.row >= machine.grid.rows || at.col >= machine.grid.cols;
  };
  if (!positions.empty() && (std::ssize(positions) != machine.dram.channels ||
                             std::any_of(positions.begin(), positions.end(), outside))) {
    throw InputError(
        "{}: dram.positions must place each of {} channel(s) within the {} grid; mend it, or set it to none",
        machine.name, machine.dram.channels, to_text(machine.grid));
  }
}

}  // namespace weft::cli
