#include "sim/network.hpp"

namespace weft::sim {

Network::Network(const sc_core::sc_module_name& name, const Machine& machine)
    : sc_module(name), fabric_(machine.grid, machine.noc), hop_cycles_(machine.noc.hop_cycles) {
  from_initiators_.register_b_transport(this, &Network::transport);
}

void Network::attach_target(tlm::tlm_target_socket<>& socket, Index router) {
  to_targets_.bind(socket);
  target_routers_.push_back(router);
}

void Network::transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  Message& message = *payload.get_extension<Message>();
  const Index target = target_of(payload.get_address());
  const Index router = target_routers_[static_cast<std::size_t>(target)];
  // A read's request and a write's acknowledgement are too short to hold a link: they cost latency alone.
  const Cycles signal = fabric_.hops(initiator, router) * hop_cycles_;
  const auto send_signal = [&] { message.flow = {message.flow.head + signal, message.flow.tail + signal}; };
  if (payload.is_read()) {
    send_signal();
    to_targets_[static_cast<int>(target)]->b_transport(payload, delay);
    message.flow = fabric_.send(router, initiator, message.bytes, message.flow);
  } else {
    message.flow = fabric_.send(initiator, router, message.bytes, message.flow);
    to_targets_[static_cast<int>(target)]->b_transport(payload, delay);
    send_signal();
  }
  delay = duration(message.flow.tail - now());
}

}  // namespace weft::sim
