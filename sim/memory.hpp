// A memory behind a port: a node's local memory, or one channel of DRAM.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstddef>

#include "sim/transaction.hpp"

namespace weft::sim {

class Memory : public sc_core::sc_module {
 public:
  /// `contents` is null for DRAM, whose messages say what to copy, and when there is no data.
  Memory(const sc_core::sc_module_name& name, double bytes_per_cycle, Cycles latency, std::byte* contents);

  tlm::tlm_target_socket<>& socket() { return socket_; }
  double traffic_bytes() const { return traffic_bytes_; }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);

  tlm_utils::simple_target_socket<Memory> socket_{"socket"};
  double bytes_per_cycle_;
  Cycles latency_;
  std::byte* contents_;
  Channel port_;
  double traffic_bytes_ = 0;
};

}  // namespace weft::sim
