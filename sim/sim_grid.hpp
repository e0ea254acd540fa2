// The simulated grid: one node's program's handle to the chip.
#pragma once

#include <functional>
#include <vector>

#include "distribution/grid.hpp"
#include "gemm/native_nest.hpp"
#include "sim/dma.hpp"
#include "sim/timed_node.hpp"

namespace weft::sim {

class SimGrid {
 public:
  struct Pending {
    Dma::Ticket ticket;
    Activity waiting;  ///< what a wait for it counts as
  };

  SimGrid(Session& session, Index rank, Dma& dma) : session_(session), rank_(rank), dma_(dma) {}

  GridPosition position() const { return {rank_ / machine().grid.cols, rank_ % machine().grid.cols}; }
  TimedNode node() const { return {session_.meter, session_.memory_of(rank_)}; }

  /// The host's launch of the program.
  void start() { stall(machine().orchestrator.start_cycles, &CoreTime::synchronisation); }

  template <class T>
  Pending fetch(View<const T> home, View<T> local) {
    return move_tile<T>(tlm::TLM_READ_COMMAND, home.origin.buffer, home, local);
  }

  template <class T>
  Pending store(View<const T> local, View<T> home) {
    return move_tile<T>(tlm::TLM_WRITE_COMMAND, home.origin.buffer, local, home);
  }

  template <class T>
  Pending all_gather(Group group, Address<T> buffer, std::vector<Range> pieces) {
    if (pieces.size() > 1) call_dma();
    const Index bytes = session_.dtype.bytes();
    for (Range& piece : pieces)
      piece = {buffer.buffer + (buffer.offset + piece.begin) * bytes, piece.size * bytes};
    return {dma_.start_all_gather(group, std::move(pieces)), Activity::wait_for_gather};
  }

  void wait(const Pending& pending);

  /// Does the update's arithmetic on the node's own memory, and charges its time. The arithmetic runs under
  /// the host's blocking, for speed: only kc decides the bits.
  template <class Update>
  void compute(const TimedNode& node, const UpdateWork& work, const NestPlan& plan, Update&& update) {
    if (session_.has_data()) {
      const NestPlan native = native_plan(work.shape, plan.block.kc);
      update(NativeNode(thread_scratch(packing_bytes(native, work.shape, 1, session_.dtype.bytes())), 1),
             native);
    }
    charge(cost_of(work, [&] { return node.measure([&](TimedNode timed) { update(timed, plan); }); }));
    if (session_.progress != nullptr) *session_.progress += work.shape.multiply_adds();
  }

  const Cost& spent() const { return spent_; }

 private:
  const Machine& machine() const { return session_.machine; }

  /// An operand that is placed in the node is used where it lies: only the host copies it.
  template <class T>
  Pending move_tile(tlm::tlm_command command, Index home, View<const T> from, View<T> to) {
    std::function<void(Index)> strided_copy;
    if (session_.has_data()) strided_copy = [from, to](Index /*port*/) { copy(from, to); };
    if (session_.is_local(home)) {
      if (strided_copy) strided_copy(rank_);
      return {0, Activity::wait_for_dram};
    }
    const Index bytes = from.rows * from.cols * session_.dtype.bytes();
    if (bytes > 0) call_dma();
    return {dma_.start_dram(command, bytes, std::move(strided_copy)), Activity::wait_for_dram};
  }

  void call_dma() { stall(machine().dma.call_cycles, &CoreTime::synchronisation); }
  void stall(Cycles cycles, double CoreTime::*kind);
  void account(Cycles began, double CoreTime::*kind);
  void account(Cycles began, const CoreTime& time);
  Cost cost_of(const UpdateWork& work, const std::function<Cost()>& measure);
  void charge(Cost cost);
  NestPlan native_plan(const Shape& shape, Index kc) const;

  Session& session_;
  Index rank_;
  Dma& dma_;
  Cost spent_;
};

static_assert(Grid<SimGrid>);

}  // namespace weft::sim
