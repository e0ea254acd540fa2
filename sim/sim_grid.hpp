// The simulated grid: one node's program's handle to the chip.
#pragma once

#include <utility>
#include <vector>

#include "distribution/grid.hpp"
#include "gemm/native_nest.hpp"
#include "gemm/native_node.hpp"
#include "gemm/pages.hpp"
#include "sim/dma.hpp"
#include "sim/timed_node.hpp"

namespace weft::sim {

/// What all nodes' programs share.
struct Session {
  const Machine& machine;
  Dtype dtype;
  KernelTraits native_kernel;
  Progress* progress = nullptr;
  std::vector<std::pair<UpdateWork, Stretch>> updates{};  ///< timed so far; a product has only a few kinds
};

class SimGrid {
 public:
  struct Pending {
    Dma::Ticket ticket;
    double CoreTime::*waiting;  ///< what a wait for it counts as
  };

  /// `memory` is the node's local memory, or null if there is no data.
  SimGrid(Session& session, Index rank, Dma& dma, std::byte* memory)
      : session_(session), rank_(rank), dma_(dma), memory_(memory) {}

  GridPosition position() const { return {rank_ / machine().grid.cols, rank_ % machine().grid.cols}; }
  TimedNode node() const { return {machine(), session_.dtype, memory_}; }

  template <class T>
  Pending fetch(View<const T> home, View<T> local) {
    return start_dram<T>(tlm::TLM_READ_COMMAND, home, local);
  }

  template <class T>
  Pending store(View<const T> local, View<T> home) {
    return start_dram<T>(tlm::TLM_WRITE_COMMAND, local, home);
  }

  template <class T>
  Pending all_gather(Group group, Address<T> buffer, const std::vector<Range>& pieces) {
    if (pieces.size() > 1) call_dma();
    return {dma_.start_all_gather(group, buffer.buffer + buffer.offset * bytes_of<T>,
                                  in_bytes(pieces, bytes_of<T>)),
            &CoreTime::network};
  }

  void wait(const Pending& pending);

  /// Charges the update's time, then does its arithmetic on the node's own memory. That runs under the host's
  /// blocking, for speed: only kc decides the bits.
  template <class Update>
  void compute(const TimedNode& node, const UpdateWork& work, const NestPlan& plan, Update&& update) {
    const Stretch* cost = known_cost(work);
    if (cost == nullptr) cost = remember(work, node.measure([&](TimedNode timed) { update(timed, plan); }));
    const Cycles cycles = charge(*cost);
    if (memory_ != nullptr) {
      const NestPlan native = native_plan(work.shape, plan.block.kc);
      update(NativeNode(thread_scratch(packing_bytes(native, work.shape, 1, session_.dtype.bytes())), 1),
             native);
    }
    if (session_.progress != nullptr) *session_.progress += work.shape.multiply_adds();
    sc_core::wait(duration(cycles));
  }

  const CoreTime& time() const { return time_; }
  const Traffic& traffic() const { return traffic_; }

 private:
  const Machine& machine() const { return session_.machine; }

  template <class T>
  Pending start_dram(tlm::tlm_command command, View<const T> from, View<T> to) {
    const Index bytes = from.rows * from.cols * bytes_of<T>;
    if (bytes > 0) call_dma();
    std::function<void()> strided_copy;
    if (memory_ != nullptr) strided_copy = [from, to] { copy(from, to); };
    return {dma_.start_dram(command, bytes, std::move(strided_copy)), &CoreTime::memory};
  }

  void call_dma() { stall(machine().dma.call_cycles, &CoreTime::synchronisation); }
  void stall(Cycles cycles, double CoreTime::*kind);
  const Stretch* known_cost(const UpdateWork& work) const;
  const Stretch* remember(const UpdateWork& work, Stretch cost);
  Cycles charge(const Stretch& cost);
  NestPlan native_plan(const Shape& shape, Index kc) const;

  Session& session_;
  Index rank_;
  Dma& dma_;
  std::byte* memory_;
  CoreTime time_;
  Traffic traffic_;
};

static_assert(Grid<SimGrid>);

}  // namespace weft::sim
