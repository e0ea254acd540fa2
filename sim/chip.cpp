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
  NodeModule(const sc_core::sc_module_name& name, Session& session, Index rank,
             const std::vector<Dma*>& engines, std::byte* data, const Program& program)
      : sc_module(name),
        memory_("local", session.machine.local.bytes_per_cycle, session.machine.local.latency_cycles, data),
        dma_("dma", session.machine, rank, engines, data),
        grid_(session, rank, dma_, data) {
    sc_core::sc_spawn(
        [this, &program] {
          program(grid_);
          finished_at_ = now();
        },
        "orchestrator");
  }

  Memory& memory() { return memory_; }
  Dma& dma() { return dma_; }

  void add_to(Counters& counters) const {
    if (!finished_at_) throw std::logic_error("the simulated nodes are deadlocked");
    counters.cycles = std::max(counters.cycles, *finished_at_);
    counters.time.add(grid_.time());
    counters.traffic.add(grid_.traffic());
    counters.traffic.local += memory_.traffic_bytes() + dma_.traffic_bytes();
  }

 private:
  Memory memory_;
  Dma dma_;
  SimGrid grid_;
  std::optional<Cycles> finished_at_;
};

}  // namespace

Counters run_chip(Session& session, Index data_bytes, const Program& program) {
  const Machine& machine = session.machine;
  const Pages data(machine.grid.nodes() * data_bytes);
  Network network("network", machine);
  std::vector<Dma*> engines;
  std::deque<NodeModule> nodes;
  for (Index rank = 0; rank < machine.grid.nodes(); ++rank) {
    std::byte* const memory = data_bytes > 0 ? data.as<std::byte>() + rank * data_bytes : nullptr;
    NodeModule& node =
        nodes.emplace_back(sc_core::sc_gen_unique_name("node"), session, rank, engines, memory, program);
    engines.push_back(&node.dma());
    network.attach_initiator(node.dma().socket());
    network.attach_target(node.memory().socket(), rank);
  }
  std::deque<Memory> dram;
  const double channel_bytes_per_cycle =
      machine.dram.bytes_per_cycle / static_cast<double>(machine.dram_ports());
  for (Index channel = 0; channel < machine.dram_ports(); ++channel) {
    dram.emplace_back(sc_core::sc_gen_unique_name("dram"), channel_bytes_per_cycle,
                      machine.dram.latency_cycles, nullptr);
    network.attach_target(dram.back().socket(), machine.router_of_dram_port(channel));
  }

  sc_core::sc_start();

  Counters counters;
  for (const NodeModule& node : nodes) node.add_to(counters);
  for (const Memory& channel : dram) counters.traffic.dram += channel.traffic_bytes();
  counters.traffic.noc = network.fabric().traffic_bytes();
  return counters;
}

}  // namespace weft::sim
