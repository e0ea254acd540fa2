#include "tests/distribution/family.hpp"

#include "cli/machine_file.hpp"

namespace weft::test {
namespace {

Layout draw_block_cyclic(const GridShape& grid, bool may_copy) {
  Layout layout;
  layout.row_major = draw_flag();
  const auto deal = [&](const Direction& along, Axis& axis, Direction& copies) {
    if (may_copy && draw(0, 7) == 7) {
      copies = along;
      return;
    }
    const Index block = draw_from(std::array{1, 1, 2, 3, 8, 50});
    const IndexMap map =
        IndexMap::block_cyclic(along.size, block, draw_flag() ? block : draw(1, 20), draw(0, along.size - 1));
    axis = Axis(Deal(map.from(draw_flag() ? 0 : draw(0, 30)), along.stride));
  };
  deal({grid.rows, grid.cols}, layout.rows, layout.copies[0]);
  deal({grid.cols, 1}, layout.cols, layout.copies[1]);
  return layout;
}

/// Often with axes in common, as callers have them.
ByRole<Layout> draw_homes(const GridShape& grid, bool in_place) {
  const Layout c = draw_block_cyclic(grid, in_place);  // copies of C need memory of their own
  const auto other = [&] { return draw_flag() ? c : draw_block_cyclic(grid, true); };
  return {{draw(0, 3) == 3 ? other().transposed() : other(), draw(0, 3) == 3 ? other() : other().transposed(),
           c}};
}

}  // namespace

Machine draw_machine(const GridShape& grid) {
  static const Machine redefine = cli::load_machine({"redefine", {}});
  Machine machine = redefine;
  machine.grid = grid;
  machine.cores_per_node = draw(1, 5);
  machine.noc.topology = draw_flag() ? Topology::torus : Topology::mesh;
  machine.dram.channels = draw(1, 3);
  machine.local.bytes = 16 << 20;
  machine.noc.multicast = true;
  for (LayerSpec* layer : {&machine.l1, &machine.local})
    layer->kind = draw_flag() ? MemoryKind::cache : MemoryKind::scratchpad;
  if (!machine.l1.is_cache()) machine.l1.bytes = 256 << 10;
  if (draw(0, 3) == 3) {
    machine.core.matrix_side = draw(1, 8);
    machine.core.matrix_flops_per_cycle = 64;
  }
  if (draw(0, 2) == 2) {
    for (Index node = 0; node < grid.nodes(); ++node) machine.speeds.push_back(1 / real(draw(1, 9)));
  }
  return machine;
}

PlanRequest draw_machine_request() {
  PlanRequest request = draw_request(true);
  request.algorithm = Algorithm(draw(0, 3));
  request.collective = draw_from(std::array{Collective::ring, Collective::doubling, Collective::multicast});
  request.placement = {draw_flag(), draw_flag(), draw_flag()};
  return request;
}

Candidate draw_candidate(const Machine& machine, const Task& task, bool in_place) {
  PlanRequest request = draw_machine_request();
  Choice choice;
  if (draw_flag()) {
    if (in_place) request.placement = {true, true, true};
    choice = plan_for_machine(machine, task, request);
  } else {
    request.collective.reset();
    const KernelTraits kernel =
        visit(task.dtype, []<class T>(T) { return KernelTraits(*supported_kernels<T>().front()); });
    choice = plan_for_layouts({machine.grid, false, true, 1}, kernel, task,
                              draw_homes(machine.grid, in_place), request);
  }
  std::erase_if(choice, [](const Candidate& candidate) { return !candidate.refusal.empty(); });
  Candidate candidate = draw_from(choice);
  Distribution distribution = *candidate.distribution;
  distribution.in_place = in_place;
  candidate.distribution = std::make_shared<const Distribution>(std::move(distribution));
  return candidate;
}

}  // namespace weft::test
