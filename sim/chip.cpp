#include "sim/chip.hpp"

#include <deque>
#include <optional>
#include <stdexcept>

#include "sim/memory.hpp"
#include "sim/network.hpp"

/// libsystemc refers to this even when the program has a main of its own.
extern "C" [[gnu::visibility("default")]] int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace weft::sim {
namespace {

using Program = std::function<void(SimGrid&)>;

/// A node: its local memory, its DMA engine, and the thread of its orchestrator, which runs the program.
class NodeModule : public sc_core::sc_module {
 public:
  NodeModule(const sc_core::sc_module_name& name, Session& session, Index number,
             const std::vector<Dma*>& engines, const Program& program)
      : sc_module(name),
        memory_("local",
                session.machine.local.bytes_per_cycle * session.machine.speed_of(session.rank_of(number)),
                session.machine.local.latency_cycles),
        dma_("dma", session, number, engines, memory_),
        grid_(session, number, dma_) {
    sc_core::sc_spawn(
        [this, &program] {
          grid_.start();
          program(grid_);
          finished_at_ = now();
        },
        "orchestrator");
  }

  Memory& memory() { return memory_; }
  Dma& dma() { return dma_; }

  const Cost& spent() const { return grid_.spent(); }

  void add_to(Counters& counters) const {
    if (!finished_at_) throw std::logic_error("the simulated nodes are deadlocked");
    counters.cycles = std::max(counters.cycles, *finished_at_);
    counters.time.add(spent().time);
    counters.traffic.add(spent().traffic);
    counters.traffic.local += memory_.traffic_bytes();
    counters.busiest.dma = std::max(counters.busiest.dma, dma_.busy_cycles());
  }

 private:
  Memory memory_;
  Dma dma_;
  SimGrid grid_;
  std::optional<Cycles> finished_at_;
};

Counters count(const std::deque<NodeModule>& nodes, const std::deque<Memory>& dram, const Fabric& fabric,
               Observations* observations) {
  Counters counters;
  Cost all;
  for (const NodeModule& node : nodes) {
    node.add_to(counters);
    all.add(node.spent());
    if (observations != nullptr) observations->node_times.push_back(node.spent().time);
  }
  counters.micro_kernel_cycles = all.tile_cycles / std::max(all.tile_calls, 1.0);
  for (const Memory& port : dram) {
    counters.traffic.dram += port.traffic_bytes();
    counters.busiest.dram_port = std::max(counters.busiest.dram_port, port.busy_cycles());
  }
  counters.traffic.noc = fabric.traffic_bytes();
  counters.busiest.link = fabric.most_busy_cycles();
  if (observations != nullptr) observations->link_busy_cycles = fabric.busy_cycles();
  return counters;
}

}  // namespace

Counters run_chip(Session& session, const Program& program) {
  const Machine& machine = session.machine;
  Network network("network", machine);
  std::vector<Dma*> engines;
  std::deque<NodeModule> nodes;
  std::vector<Index> numbers(static_cast<std::size_t>(machine.grid.nodes()));
  for (Index number = 0; number < machine.grid.nodes(); ++number) numbers[session.rank_of(number)] = number;
  for (const Index number : numbers) {
    NodeModule& node =
        nodes.emplace_back(sc_core::sc_gen_unique_name("node"), session, number, engines, program);
    engines.push_back(&node.dma());
    network.attach_initiator(node.dma().socket());
    network.attach_target(node.memory().socket());
  }
  std::deque<Memory> dram;
  const double port_bytes_per_cycle =
      machine.dram.bytes_per_cycle / static_cast<double>(machine.dram_ports());
  for (Index port = 0; port < machine.dram_ports(); ++port) {
    network.attach_target(dram.emplace_back(sc_core::sc_gen_unique_name("dram"), port_bytes_per_cycle,
                                            machine.dram.latency_cycles)
                              .socket());
  }
  sc_core::sc_start();
  return count(nodes, dram, network.fabric(), session.observations);
}

}  // namespace weft::sim
