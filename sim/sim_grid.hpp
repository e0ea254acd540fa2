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
    SumWork sum{};     ///< what the cores then have to add up
  };

  SimGrid(Session& session, Index number, Dma& dma)
      : session_(session), number_(number), rank_(session.rank_of(number)), dma_(dma) {}

  Index number() const { return number_; }
  TimedNode node() const { return {session_.meter, session_.memory_of(rank_)}; }

  /// The host's launch of the program.
  void start() { stall(machine().orchestrator.start_cycles, &CoreTime::synchronisation); }

  template <class Copy>
  Pending fetch(Role role, Index elements, Copy&& copy) {
    return move_piece(tlm::TLM_READ_COMMAND, role, elements, if_there_is_data(copy));
  }

  template <class Copy>
  Pending store(Role role, Index elements, Copy&& copy) {
    return move_piece(tlm::TLM_WRITE_COMMAND, role, elements, if_there_is_data(copy));
  }

  template <class T>
  Pending all_gather(Role role, Direction /*group*/, Address<T> buffer, std::vector<Range> pieces) {
    call_dma();
    const Index bytes = session_.dtype.bytes();
    for (Range& piece : pieces)
      piece = {buffer.buffer + (buffer.offset + piece.begin) * bytes, piece.size * bytes};
    return {dma_.start_all_gather(role, std::move(pieces)), Activity::wait_for_collective};
  }

  /// The engine picks a parcel's entries out as it reads them.
  template <class T>
  Pending all_to_all(Role role, const Exchange<T>& exchange) {
    Dma::Reads reads{.offer = &exchange, .sources = {}, .land = {}};
    SumWork sum;
    for (const Parcel<T>& parcel : exchange.receives) {
      const Index elements = parcel.entries.elements();
      reads.sources.emplace_back(parcel.peer, elements * session_.dtype.bytes());
      if (parcel.keep != T{0}) sum = {std::max(sum.entries, elements), sum.terms + 1};
    }
    for (const Parcel<const T>& parcel : exchange.sends) reads.readers += parcel.peer != number_ ? 1 : 0;
    if (session_.has_data()) {
      reads.land = [&exchange, own = number_](std::size_t source, const void* offer) {
        const Parcel<T>& parcel = exchange.receives[source];
        land(static_cast<const Exchange<T>*>(offer)->sent_to(own), parcel.entries, parcel.keep);
      };
    }
    call_dma();
    return {dma_.start_all_to_all(role, std::move(reads)), Activity::wait_for_collective, sum};
  }

  void wait(const Pending& pending);

  /// Does the update's arithmetic on the node's own memory, and charges its time. The arithmetic runs under
  /// the host's blocking, for speed: only kc decides the bits.
  template <class T, class AnyUpdate>
  void compute(const TimedNode& node, const NestPlan& nest, const Kernel<T>& kernel,
               const AnyUpdate& update) {
    const UpdateWork work = update.work();
    if (session_.has_data()) {
      const NestPlan native = native_plan(work.shape, nest.block.kc);
      update.run(NativeNode(thread_scratch(packing_bytes(native, work.shape, 1, bytes_of<T>)), 1), native,
                 kernel);
    }
    charge(cost_of(work,
                   [&] { return node.measure([&](TimedNode timed) { update.run(timed, nest, kernel); }); }),
           Activity::update);
    if (session_.progress != nullptr) *session_.progress += real(work.problems) * work.shape.multiply_adds();
  }

  /// Runs `job.run(node)` for its arithmetic, and again for its time.
  template <class Run>
  void compute(const TimedNode& node, const NodeJob<Run>& job) {
    if (session_.has_data()) job.run(NativeNode({}, 1));
    charge(cost_of(job.kind, job.arrived, [&] { return node.measure(job.run); }), Activity::update);
    if (session_.progress != nullptr) *session_.progress += job.progress;
  }

  const Cost& spent() const { return spent_; }

 private:
  const Machine& machine() const { return session_.machine; }
  double speed() const { return machine().speed_of(rank_); }

  template <class Copy>
  std::function<void(Index)> if_there_is_data(const Copy& copy) const {
    if (!session_.has_data()) return {};
    return [copy](Index /*port*/) { copy(); };
  }

  Pending move_piece(tlm::tlm_command command, Role role, Index elements, std::function<void(Index)> copy);
  void call_dma() { run_for(machine().dma.call_cycles); }
  void run_for(Cycles own_cycles);
  void stall(Cycles cycles, double CoreTime::*kind);
  void account(Cycles began, double CoreTime::*kind);
  void account(Cycles began, const CoreTime& time);
  Cost cost_of(const UpdateWork& work, const std::function<Cost()>& measure);
  Cost cost_of(const SumWork& work);
  Cost cost_of(const std::optional<JobKind>& kind, Range arrived, const std::function<Cost()>& measure);
  void charge(Cost cost, Activity activity);
  NestPlan native_plan(const Shape& shape, Index kc) const;

  Session& session_;
  Index number_;
  Index rank_;
  Dma& dma_;
  Cost spent_;
};

static_assert(StreamingGrid<SimGrid>);

}  // namespace weft::sim
