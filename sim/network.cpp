#include "sim/network.hpp"

namespace weft::sim {

Network::Network(const sc_core::sc_module_name& name, const Machine& machine)
    : sc_module(name), fabric_(machine) {
  from_initiators_.register_b_transport(this, &Network::transport);
}

void Network::transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  Message& message = *payload.get_extension<Message>();
  const Train train = fabric_.train_of(message.bytes);
  const auto target = static_cast<int>(payload.get_address());
  // A read's request and a write's acknowledgement are too short to hold a link: they cost latency alone.
  if (!message.targets.empty()) {
    multicast(initiator, payload, train, delay);
  } else if (payload.is_read()) {
    message.flow = message.flow.after(fabric_.latency(initiator, target));
    to_targets_[target]->b_transport(payload, delay);
    message.flow = fabric_.send(target, initiator, train, message.flow);
  } else {
    message.flow = fabric_.send(initiator, target, train, message.flow);
    to_targets_[target]->b_transport(payload, delay);
    message.flow = message.flow.after(fabric_.latency(target, initiator));
  }
  delay = duration(message.flow.tail - now());
}

void Network::multicast(int initiator, tlm::tlm_generic_payload& payload, const Train& train,
                        sc_core::sc_time& delay) {
  Message& message = *payload.get_extension<Message>();
  const std::vector<Flow> arrivals = fabric_.multicast(initiator, message.targets, train, message.flow);
  Flow latest = message.flow;
  for (std::size_t target = 0; target < arrivals.size(); ++target) {
    message.flow = arrivals[target];
    payload.set_address(static_cast<sc_dt::uint64>(message.targets[target]));
    to_targets_[static_cast<int>(message.targets[target])]->b_transport(payload, delay);
    if (message.flow.tail > latest.tail) latest = message.flow;
  }
  message.flow = latest;
}

}  // namespace weft::sim
