#include "model/bounds.hpp"

#include <cmath>
#include <vector>

namespace weft {
namespace {

/// The words that must cross into or out of `stores` memories of `words` each (arXiv 1702.02017).
double crossing(double multiply_adds, double words, double stores) {
  return 2 * multiply_adds / std::sqrt(words) - 2 * words * stores;
}

double words_in_dram(const Shape& shape, const Placement& placement, bool reads_c) {
  const auto area = [](bool is_local, Index rows, Index cols) {
    return is_local ? 0 : real(rows) * real(cols);
  };
  return area(placement.a_is_local, shape.m, shape.k) + area(placement.b_is_local, shape.k, shape.n) +
         (reads_c ? 2 : 1) * area(placement.c_is_local, shape.m, shape.n);
}

/// All that a node needs and does not own crosses a link, unless DRAM hangs on the node's own router.
double network_words(const Machine& machine, std::span<const NodeLoad> loads, double node_words) {
  const GridShape& grid = machine.grid;
  std::vector<bool> has_dram(static_cast<std::size_t>(grid.nodes()));
  for (Index port = 0; port < machine.dram_ports(); ++port)
    has_dram[machine.router_of_dram_port(port)] = true;
  double words = 0;
  for (Index node = 0; node < grid.nodes(); ++node) {
    if (has_dram[node]) continue;
    const NodeLoad& own = loads[static_cast<std::size_t>(node)];
    const double touched = 3 * std::pow(own.multiply_adds, 2.0 / 3);  // by Loomis and Whitney's inequality
    words += std::max(
        {touched * (1 - 1e-12) - own.words_at_home, crossing(own.multiply_adds, node_words, 1), 0.0});
  }
  return words;
}

}  // namespace

Traffic traffic_bounds(const Machine& machine, const Dtype& dtype, const Shape& shape,
                       const Placement& placement, bool reads_c, std::span<const NodeLoad> loads,
                       Index problems) {
  const double work = real(problems) * shape.multiply_adds();
  const double elements = real(problems) * shape.elements();
  if (work == 0) return {};
  const double bytes = real(dtype.bytes());
  const double cores = real(machine.cores());
  // A core holds at least the three operands of one multiply-add, and a matrix engine one block of each.
  const double engine_words = 3 * std::pow(real(std::max<Index>(machine.core.matrix_side, 1)), 2);
  const double register_words =
      real(machine.core.registers * machine.core.vector_bytes) / bytes + engine_words;
  const double core_words = register_words + real(machine.l1.bytes) / bytes;
  const double node_words = real(machine.cores_per_node) * core_words + real(machine.local.bytes) / bytes;
  const double in_dram = real(problems) * words_in_dram(shape, placement, reads_c);
  return {.l1 = bytes * std::max(elements, crossing(work, register_words, cores)),
          .local = bytes * std::max(elements, crossing(work, core_words, cores)),
          .noc = bytes * network_words(machine, loads, node_words),
          .dram = bytes * std::max(in_dram, crossing(work, node_words * real(machine.grid.nodes()), 1))};
}

}  // namespace weft
