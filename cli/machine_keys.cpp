#include "cli/machine_keys.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "model/error.hpp"
#include "model/plan_text.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::array<std::string_view, 2> topology_names{"torus", "mesh"};
constexpr std::array<std::string_view, 5> size_units{"B", "KiB", "MiB", "GiB", "TiB"};
constexpr double tebibyte = 0x1p40;
constexpr double least_rate = 1e-3;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

/// The number at the start of `text`, which keeps what follows it. NaN if there is none.
double take_number(std::string_view& text) {
  double value = NAN;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

double parse_positive(std::string_view text, std::string_view what, double most) {
  std::string_view rest = text;
  const double value = take_number(rest);
  if (!rest.empty() || !(value >= least_rate && value <= most)) {
    throw InputError("{} is '{}'; give a number from {} to {}", what, text, least_rate, most);
  }
  return value;
}

Index parse_size(std::string_view text, std::string_view what, double most) {
  std::string_view rest = text;
  double bytes = take_number(rest);
  const std::string unit = lower_case(split(rest, '\n').front());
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

}  // namespace

void MachineKey::set(std::string_view text, std::string_view source) const {
  const std::string what = fmt::format("{}: {}", source, name);
  std::visit(
      Overloaded{[&](Index* count) { *count = parse_integer(text, what, 1, static_cast<Index>(most)); },
                 [&](Size size) { *size.bytes = parse_size(text, what, most); },
                 [&](double* number) { *number = parse_positive(text, what, most); },
                 [&](Topology* topology) { *topology = Topology(parse_choice(text, topology_names, what)); }},
      field);
}

std::string MachineKey::text() const {
  return std::visit(Overloaded{[](const auto* number) { return fmt::format("{}", *number); },
                               [](Size size) { return size_text(*size.bytes); },
                               [](Topology* topology) {
                                 return std::string(topology_names[static_cast<std::size_t>(*topology)]);
                               }},
                    field);
}

std::vector<MachineKey> keys_of(Machine& machine) {
  using Size = MachineKey::Size;
  return {{"clock_mhz", &machine.clock_mhz},
          {"grid.rows", &machine.grid.rows, max_grid_side},
          {"grid.cols", &machine.grid.cols, max_grid_side},
          {"node.cores", &machine.cores_per_node, 1024},
          {"core.vector_bytes", Size{&machine.core.vector_bytes}, 4096},
          {"core.fma_units", &machine.core.fma_units, 64},
          {"core.fma_latency_cycles", &machine.core.fma_latency_cycles, 64},
          {"core.issue_width", &machine.core.issue_width, 64},
          {"core.load_ports", &machine.core.load_ports, 64},
          {"core.registers", &machine.core.registers, 4096},
          {"orchestrator.launch_cycles", &machine.orchestrator.launch_cycles},
          {"orchestrator.join_cycles", &machine.orchestrator.join_cycles},
          {"l1.size", Size{&machine.l1.bytes}, 0x1p30},
          {"l1.ways", &machine.l1.ways, 4096},
          {"l1.line_bytes", Size{&machine.l1.line_bytes}, 4096},
          {"local.size", Size{&machine.local.bytes}, tebibyte},
          {"local.ways", &machine.local.ways, 4096},
          {"local.latency_cycles", &machine.local.latency_cycles},
          {"local.bytes_per_cycle", &machine.local.bytes_per_cycle},
          {"dma.call_cycles", &machine.dma.call_cycles},
          {"dma.wake_cycles", &machine.dma.wake_cycles},
          {"dma.bytes_per_cycle", &machine.dma.bytes_per_cycle},
          {"noc.topology", &machine.noc.topology},
          {"noc.link_bytes_per_cycle", &machine.noc.link_bytes_per_cycle},
          {"noc.hop_cycles", &machine.noc.hop_cycles},
          {"noc.packet_bytes", Size{&machine.noc.packet_bytes}, 0x1p20},
          {"noc.header_bytes", Size{&machine.noc.header_bytes}, 4096},
          {"dram.size", Size{&machine.dram.bytes}, tebibyte},
          {"dram.channels", &machine.dram.channels, 4096},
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
  const CacheSpec& l1 = machine.l1;
  if (l1.bytes < l1.ways * l1.line_bytes) {
    throw InputError(
        "{}: l1.size is {} B, less than one set of {} ways x {} B lines; raise it, or lower l1.ways",
        machine.name, l1.bytes, l1.ways, l1.line_bytes);
  }
}

}  // namespace weft::cli
