// What travels through the TLM-2.0 sockets: the chip's address map, and weft's extension of the payload.
#pragma once

#include <functional>
#include <systemc>
#include <tlm>

#include "sim/channel.hpp"

namespace weft::sim {

/// An address's high bits name a target (the nodes' memories, then DRAM's channels), and the rest a byte in
/// it.
inline constexpr int target_shift = 48;

constexpr sc_dt::uint64 global_address(Index target, Index byte) {
  return static_cast<sc_dt::uint64>(target << target_shift | byte);
}
constexpr Index target_of(sc_dt::uint64 address) { return static_cast<Index>(address >> target_shift); }
constexpr Index byte_of(sc_dt::uint64 address) {
  return static_cast<Index>(address) & ((Index{1} << target_shift) - 1);
}

// One tick of simulated time is one cycle.
inline sc_core::sc_time duration(Cycles cycles) {
  return sc_core::sc_time::from_value(static_cast<sc_dt::uint64>(cycles));
}
inline Cycles now() { return static_cast<Cycles>(sc_core::sc_time_stamp().value()); }

/// A whole message is one transaction. Its stages work at once, so each needs to know when the first and the
/// last byte reach it, which one annotated delay cannot say.
struct Message : tlm::tlm_extension<Message> {
  Index bytes = 0;  ///< the payload's own length has only 32 bits
  Flow flow;
  std::function<void()> strided_copy;  ///< for DRAM to run, since a tile's home is not contiguous

  tlm::tlm_extension_base* clone() const override { return new Message(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const Message&>(other);
  }
};

}  // namespace weft::sim
