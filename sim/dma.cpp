#include "sim/dma.hpp"

namespace weft::sim {

Dma::Dma(const sc_core::sc_module_name& name, const Machine& machine, Index rank,
         const std::vector<Dma*>& engines, std::byte* memory)
    : sc_module(name), machine_(machine), rank_(rank), engines_(engines), memory_(memory) {
  sc_core::sc_spawn([this] { serve(); }, "serve");
}

Dma::Ticket Dma::start_dram(tlm::tlm_command command, Index bytes, std::function<void()> strided_copy) {
  Message message;
  message.bytes = bytes;
  message.strided_copy = std::move(strided_copy);
  const Index target = machine_.grid.nodes() + machine_.dram_port_of(rank_);
  return enqueue([=, this] { transact(command, global_address(target, 0), nullptr, message); });
}

Dma::Ticket Dma::start_all_gather(Group group, Index buffer_address, std::vector<Range> piece_bytes) {
  return enqueue([=, this, pieces = std::move(piece_bytes)] { all_gather(group, buffer_address, pieces); });
}

void Dma::wait_for(Ticket ticket) const {
  while (done_ < ticket) sc_core::wait(finished_);
}

Dma::Ticket Dma::enqueue(std::function<void()> transfer) {
  queue_.push_back(std::move(transfer));
  queued_.notify();
  return ++given_;
}

void Dma::serve() {
  for (;;) {
    while (queue_.empty()) wait(queued_);
    queue_.front()();
    queue_.pop_front();
    ++done_;
    finished_.notify();
  }
}

void Dma::transact(tlm::tlm_command command, sc_dt::uint64 address, std::byte* data, Message message) {
  if (message.bytes == 0) return;
  message.flow = {now(), now() + cycles_to_move(message.bytes, machine_.dma.bytes_per_cycle)};
  tlm::tlm_generic_payload payload;
  payload.set_command(command);
  payload.set_address(address);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(data));
  payload.set_extension(&message);
  sc_core::sc_time delay;
  socket_->b_transport(payload, delay);
  payload.clear_extension(&message);
  traffic_bytes_ += static_cast<double>(message.bytes);
  wait(delay);
}

void Dma::all_gather(Group group, Index buffer_address, const std::vector<Range>& piece_bytes) {
  const GridShape& grid = machine_.grid;
  const Members members = members_of(group, grid, {rank_ / grid.cols, rank_ % grid.cols});
  const Index previous = members.rank(members.own + members.size - 1);
  Index& held = pieces_held_[static_cast<std::size_t>(group)];
  for (Index step = 0; step < members.size; ++step) {
    if (step > 0) {
      wait_for_pieces(previous, group, held);
      const Range piece =
          piece_bytes[static_cast<std::size_t>((members.own + members.size - step) % members.size)];
      const Index address = buffer_address + piece.begin;
      Message message;
      message.bytes = piece.size;
      transact(tlm::TLM_READ_COMMAND, global_address(previous, address),
               memory_ == nullptr ? nullptr : memory_ + address, message);
    }
    ++held;
    piece_arrived_.notify();
  }
  // The buffer is free again only when the next member has read all it needs.
  wait_for_pieces(members.rank(members.own + 1), group, held);
}

void Dma::wait_for_pieces(Index rank, Group group, Index count) const {
  const Dma& other = *engines_[static_cast<std::size_t>(rank)];
  while (other.pieces_held_[static_cast<std::size_t>(group)] < count) sc_core::wait(other.piece_arrived_);
}

}  // namespace weft::sim
