// What travels through the TLM-2.0 sockets: weft's extension of the payload. An address names an endpoint of
// the fabric.
#pragma once

#include <functional>
#include <systemc>
#include <tlm>
#include <vector>

#include "model/channel.hpp"

namespace weft::sim {

// One tick of simulated time is one cycle.
inline sc_core::sc_time duration(Cycles cycles) {
  return sc_core::sc_time::from_value(static_cast<sc_dt::uint64>(cycles));
}
inline Cycles now() { return static_cast<Cycles>(sc_core::sc_time_stamp().value()); }

/// A whole message is one transaction. Its stages work at once, so each needs to know when the first and the
/// last byte reach it, which one annotated delay cannot say.
struct Message : tlm::tlm_extension<Message> {
  Message() = default;
  Message(Index size, std::function<void(Index)> move_data) : bytes(size), copy(std::move(move_data)) {}

  Index bytes = 0;  ///< the payload's own length has only 32 bits
  Flow flow;
  std::function<void(Index endpoint)>
      copy;                    ///< for the target to run, if there is data: it is seldom contiguous
  std::vector<Index> targets;  ///< of a multicast

  tlm::tlm_extension_base* clone() const override { return new Message(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const Message&>(other);
  }
};

}  // namespace weft::sim
