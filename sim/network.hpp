// The network module: carries each transaction between a node and a memory, through the fabric.
#pragma once

#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>

#include <vector>

#include "sim/fabric.hpp"
#include "sim/transaction.hpp"

namespace weft::sim {

class Network : public sc_core::sc_module {
 public:
  Network(const sc_core::sc_module_name& name, const Machine& machine);

  /// Initiators attach in the order of their routers.
  void attach_initiator(tlm::tlm_initiator_socket<>& socket) { socket.bind(from_initiators_); }

  /// Targets attach in the order of the address map.
  void attach_target(tlm::tlm_target_socket<>& socket, Index router);

  const Fabric& fabric() const { return fabric_; }

 private:
  void transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);

  tlm_utils::multi_passthrough_target_socket<Network> from_initiators_{"from_initiators"};
  tlm_utils::multi_passthrough_initiator_socket<Network> to_targets_{"to_targets"};
  std::vector<Index> target_routers_;
  Fabric fabric_;
  Cycles hop_cycles_;
};

}  // namespace weft::sim
