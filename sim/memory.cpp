#include "sim/memory.hpp"

namespace weft::sim {

Memory::Memory(const sc_core::sc_module_name& name, double bytes_per_cycle, Cycles latency)
    : sc_module(name), bytes_per_cycle_(bytes_per_cycle), latency_(latency) {
  socket_.register_b_transport(this, &Memory::transport);
}

Flow Memory::access(Index bytes, Flow flow) {
  traffic_bytes_ += static_cast<double>(bytes);
  return port_.pass(flow, cycles_to_move(bytes, bytes_per_cycle_), latency_);
}

void Memory::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  Message& message = *payload.get_extension<Message>();
  message.flow = access(message.bytes, message.flow);
  if (message.copy) message.copy(static_cast<Index>(payload.get_address()));
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

}  // namespace weft::sim
