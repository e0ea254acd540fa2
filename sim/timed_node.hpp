// The simulated node: runs the five loops for their time alone, one trip standing for all that are like it.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>

#include "gemm/node.hpp"
#include "model/footprint.hpp"
#include "sim/stretch.hpp"

namespace weft::sim {

class TimedNode {
 public:
  /// `memory` is the node's local memory, or null if there is no data.
  TimedNode(const Machine& machine, const Dtype& dtype, std::byte* memory)
      : machine_(&machine), dtype_(dtype), memory_(memory), cores_(machine.cores_per_node) {}

  /// What `body(node)` costs.
  template <class Body>
  Stretch measure(Body&& body) const {
    Stretch stretch(*machine_);
    TimedNode node = *this;
    node.stretch_ = &stretch;
    body(node);
    return stretch;
  }

  Index cores() const { return cores_; }

  template <class Body>
  void loop(Index extent, Index step, bool fork, Body&& body) const {
    const Index count = ceil_div(extent, step);
    if (count == 0) return;
    const bool forks = fork && cores_ > 1 && count > 1;
    TimedNode worker = *this;
    if (forks) worker.become_one_core();
    const auto trip = [&](Index index, bool exists) {
      return worker.measure([&](TimedNode node) {
        if (exists) body(node, trip_at(index * step, step, extent));
      });
    };
    const Stretch::Trips trips{count, trip(0, true), trip(1, count > 2), trip(count - 1, count > 1)};
    stretch_->append(forks ? Stretch::forked(trips, cores_) : Stretch::in_sequence(trips));
  }

  /// The buffer's name is its address in the local memory.
  template <class T>
  Address<T> scratch(Index count) {
    const Index address = used_bytes_;
    used_bytes_ += copies_ * buffer_bytes(count, bytes_of<T>);
    if (used_bytes_ > machine_->local.bytes)
      throw std::logic_error("the plan overflows a node's local memory");
    return {memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + address), 0, address};
  }

  template <class Work, class Action>
  void perform(const Work& work, Action&& /*action*/) const {
    charge(work);
  }

 private:
  void become_one_core() {
    copies_ = cores_;
    cores_ = 1;
  }

  void charge(const TileWork& work) const;
  void charge(const PackWork& work) const;
  void charge(const ScaleWork& work) const;

  const Machine* machine_;
  Dtype dtype_;
  std::byte* memory_;
  Index cores_;
  Index copies_ = 1;  // inside a fork, every core takes the same scratch
  Index used_bytes_ = 0;
  Stretch* stretch_ = nullptr;
};

static_assert(Node<TimedNode>);

}  // namespace weft::sim
