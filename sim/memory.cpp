#include "sim/memory.hpp"

#include <cstring>

namespace weft::sim {

Memory::Memory(const sc_core::sc_module_name& name, double bytes_per_cycle, Cycles latency,
               std::byte* contents)
    : sc_module(name), bytes_per_cycle_(bytes_per_cycle), latency_(latency), contents_(contents) {
  socket_.register_b_transport(this, &Memory::transport);
}

void Memory::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  Message& message = *payload.get_extension<Message>();
  message.flow = port_.pass(message.flow, cycles_to_move(message.bytes, bytes_per_cycle_), latency_);
  traffic_bytes_ += static_cast<double>(message.bytes);
  if (message.strided_copy) {
    message.strided_copy();
  } else if (contents_ != nullptr) {
    // Nodes only ever read each other's memory.
    std::memcpy(payload.get_data_ptr(), contents_ + byte_of(payload.get_address()),
                static_cast<std::size_t>(message.bytes));
  }
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

}  // namespace weft::sim
