// The simulated node: runs the five loops for their time alone, a sample of the trips standing for the rest.
#pragma once

#include <cstddef>
#include <functional>

#include "gemm/node.hpp"
#include "model/footprint.hpp"
#include "sim/meter.hpp"

namespace weft::sim {

class TimedNode {
 public:
  /// `memory` is the node's local memory, or null if there is no data.
  TimedNode(Meter& meter, std::byte* memory)
      : meter_(&meter), memory_(memory), cores_(meter.machine().cores_per_node) {}

  using Body = std::function<void(TimedNode, Range)>;

  /// What `body(node)` costs, up to the moment when its results have left L1.
  Cost measure(const std::function<void(TimedNode)>& body) const;

  Index cores() const { return cores_; }
  void loop(Index extent, Index step, bool fork, const Body& body) const;

  /// The buffer's name is its address in the local memory.
  template <class T>
  Address<T> scratch(Index count) {
    const Index address = take(count);
    return {memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_) + address / meter_->element_bytes(),
            0, address};
  }

  template <class Work, class Action>
  void perform(const Work& work, Action&& /*action*/) const {
    meter_->charge(work);
  }

 private:
  void fork_join(Index trips, const Body& run_trips) const;
  Index take(Index elements);

  Meter* meter_;
  std::byte* memory_;
  Index cores_;
  Index core_ = 0;
  Index copies_ = 1;  // inside a fork, every core takes the same scratch
  Index used_bytes_ = 0;
};

static_assert(Node<TimedNode>);

}  // namespace weft::sim
