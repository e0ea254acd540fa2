// A node's DMA engine: carries out transfers one after another, while the cores compute.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <deque>
#include <functional>
#include <vector>

#include "distribution/grid.hpp"
#include "sim/transaction.hpp"

namespace weft::sim {

class Dma : public sc_core::sc_module {
 public:
  /// Counts the transfers that this engine has been given.
  using Ticket = Index;

  /// `engines` will hold every node's engine, by rank. `memory` is this node's, or null if there is no data.
  Dma(const sc_core::sc_module_name& name, const Machine& machine, Index rank,
      const std::vector<Dma*>& engines, std::byte* memory);

  tlm::tlm_initiator_socket<>& socket() { return socket_; }

  /// Moves a tile from or to the node's DRAM channel.
  Ticket start_dram(tlm::tlm_command command, Index bytes, std::function<void()> strided_copy);

  /// A ring: each member reads one piece after another from the member before it.
  Ticket start_all_gather(Group group, Index buffer_address, std::vector<Range> piece_bytes);

  /// Suspends the calling thread until the transfer is complete.
  void wait_for(Ticket ticket) const;

  /// What the engine moved in and out of its own node's memory.
  double traffic_bytes() const { return traffic_bytes_; }

 private:
  Ticket enqueue(std::function<void()> transfer);
  void serve();
  void transact(tlm::tlm_command command, sc_dt::uint64 address, std::byte* data, Message message);
  void all_gather(Group group, Index buffer_address, const std::vector<Range>& piece_bytes);
  void wait_for_pieces(Index rank, Group group, Index count) const;

  tlm_utils::simple_initiator_socket<Dma> socket_{"socket"};
  const Machine& machine_;
  Index rank_;
  const std::vector<Dma*>& engines_;
  std::byte* memory_;
  std::deque<std::function<void()>> queue_;
  Ticket given_ = 0;
  Ticket done_ = 0;
  std::array<Index, 2> pieces_held_{};  // over all the all-gathers of each group so far
  sc_core::sc_event queued_;
  sc_core::sc_event finished_;
  sc_core::sc_event piece_arrived_;
  double traffic_bytes_ = 0;
};

}  // namespace weft::sim
