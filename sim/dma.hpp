// A node's DMA engine: carries out transfers one after another, while the cores compute.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <deque>
#include <functional>
#include <vector>

#include "sim/all_gather.hpp"
#include "sim/memory.hpp"
#include "sim/session.hpp"

namespace weft::sim {

class Dma : public sc_core::sc_module {
 public:
  /// Counts the transfers that this engine has been given.
  using Ticket = Index;

  /// One node's part in an all-to-all.
  struct Reads {
    const void* offer = nullptr;                   ///< what the others read
    Index readers = 0;                             ///< how many do
    std::vector<std::pair<Index, Index>> sources;  ///< a node's number, and the bytes to read from it
    std::function<void(std::size_t source, const void* offer)> land;  ///< if there is data
  };

  /// `engines` will hold every node's engine, by rank.
  Dma(const sc_core::sc_module_name& name, Session& session, Index number, const std::vector<Dma*>& engines,
      Memory& memory);

  tlm::tlm_initiator_socket<>& socket() { return socket_; }
  const Memory& memory() const { return memory_; }

  /// Moves a tile from or to the node's DRAM port, which calls `copy` if there is one.
  Ticket start_dram(tlm::tlm_command command, Index bytes, std::function<void(Index)> copy);

  /// `pieces` are ranges of addresses, the same in every member's memory.
  Ticket start_all_gather(Role role, std::vector<Range> pieces);

  Ticket start_all_to_all(Role role, Reads reads);

  /// Suspends the calling thread until the transfer is complete.
  void wait_for(Ticket ticket) const { done_.wait_for(ticket); }

  Cycles busy_cycles() const { return busy_cycles_; }

 private:
  /// A count that other threads can wait on.
  class Count {
   public:
    Index value() const { return value_; }
    void advance(bool announce = true) {
      ++value_;
      if (announce) advanced_.notify();
    }
    void wait_for(Index value) const {
      while (value_ < value) sc_core::wait(advanced_);
    }

   private:
    Index value_ = 0;
    sc_core::sc_event advanced_;
  };

  /// This node's part in the group that gathers one operand. The counts run on through all the all-gathers.
  struct Membership {
    Direction group;
    Index own = 0;  // its place in the group
    std::vector<Round> rounds;
    Count steps;     // its own piece counts as one, and so does each round
    Count arrivals;  // of the first member: how often any member has come to a meeting

    // A step is counted when it is booked, with the time at which it will end. So a member books round after
    // round without waiting for the clock, and a ring of any size takes only a few events.
    std::vector<Cycles> step_ends;  // of this all-gather and the one before
    Cycles& end_of(Index step) { return step_ends[static_cast<std::size_t>(step) % step_ends.size()]; }

    void book_step(Cycles end) {
      end_of(steps.value() + 1) = end;
      steps.advance();
    }
    Cycles await_booking(Index step) {
      steps.wait_for(step);
      return end_of(step);
    }
  };

  struct Transfer {
    Activity activity;
    std::function<void()> run;
  };

  Ticket enqueue(Activity activity, std::function<void()> run);
  void serve();
  Cycles transact(tlm::tlm_command command, Index endpoint, Message message, Cycles start);
  static void wait_until(Cycles time);
  void gather_by_reading(Role role, const std::vector<Range>& pieces);
  void gather_by_multicast(Role role, Range own_piece);
  void meet(Role role);
  void exchange(const Reads& reads);
  Dma& engine_of(Index number) const { return *engines_[static_cast<std::size_t>(session_.rank_of(number))]; }
  Dma& member(Role role, Index place) const { return engine_of(groups_[role].group.member(number_, place)); }

  tlm_utils::simple_initiator_socket<Dma> socket_{"socket"};
  tlm::tlm_generic_payload payload_;
  Session& session_;
  Index number_;
  Index rank_;
  const std::vector<Dma*>& engines_;
  Memory& memory_;
  std::deque<Transfer> queue_;
  Count given_;
  Count done_;
  ByRole<Membership> groups_;

  // Of all the all-to-alls so far. An engine stays in one until its readers have booked their reads.
  Count offers_;
  const void* offer_ = nullptr;
  Count reads_;
  Index expected_reads_ = 0;
  Cycles last_read_ends_ = 0;

  Cycles busy_cycles_ = 0;
};

}  // namespace weft::sim
