// A memory behind a port: a node's local memory, or one port of DRAM.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include "sim/transaction.hpp"

namespace weft::sim {

class Memory : public sc_core::sc_module {
 public:
  Memory(const sc_core::sc_module_name& name, double bytes_per_cycle, Cycles latency);

  tlm::tlm_target_socket<>& socket() { return socket_; }

  /// Reads or writes so many bytes. The node's own DMA engine calls this directly.
  Flow access(Index bytes, Flow flow);

  double traffic_bytes() const { return traffic_bytes_; }
  Cycles busy_cycles() const { return port_.busy_cycles(); }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);

  tlm_utils::simple_target_socket<Memory> socket_{"socket"};
  double bytes_per_cycle_;
  Cycles latency_;
  Channel port_;
  double traffic_bytes_ = 0;
};

}  // namespace weft::sim
