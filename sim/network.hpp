// The network module: carries each transaction between a node and a memory, through the fabric.
#pragma once

#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>

#include "sim/fabric.hpp"
#include "sim/transaction.hpp"

namespace weft::sim {

class Network : public sc_core::sc_module {
 public:
  Network(const sc_core::sc_module_name& name, const Machine& machine);

  // Both attach in the order of the fabric's endpoints.
  void attach_initiator(tlm::tlm_initiator_socket<>& socket) { socket.bind(from_initiators_); }
  void attach_target(tlm::tlm_target_socket<>& socket) { to_targets_.bind(socket); }

  const Fabric& fabric() const { return fabric_; }

 private:
  void transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void multicast(int initiator, tlm::tlm_generic_payload& payload, const Train& train,
                 sc_core::sc_time& delay);

  tlm_utils::multi_passthrough_target_socket<Network> from_initiators_{"from_initiators"};
  tlm_utils::multi_passthrough_initiator_socket<Network> to_targets_{"to_targets"};
  Fabric fabric_;
};

}  // namespace weft::sim
