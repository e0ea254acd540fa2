// The native node: an OpenMP team and the host's memory.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <stdexcept>

#include "gemm/node.hpp"
#include "model/footprint.hpp"

namespace weft {

/// Multiply-adds done so far, for a progress bar to watch.
using Progress = std::atomic<double>;

class NativeNode {
 public:
  NativeNode(std::span<std::byte> memory, Index threads, Progress* progress = nullptr)
      : memory_(memory), threads_(threads), progress_(progress) {}

  Index cores() const { return threads_; }

  /// Whether `OneCore` would do just what this node does, for loops that are asked to fork or not.
  bool is_one_core(bool fork) const { return (!fork || threads_ == 1) && progress_ == nullptr; }

  template <class Body>
  [[gnu::always_inline]] void loop(Index extent, Index step, bool fork, Body&& body) const {
    if (fork && threads_ > 1 && extent > step) {
      fork_join(extent, step, &body, [](const void* erased, NativeNode core, Range trip) {
        (*static_cast<const std::remove_reference_t<Body>*>(erased))(core, trip);
      });
    } else {
      for (Index begin = 0; begin < extent; begin += step) body(*this, trip_at(begin, step, extent));
    }
  }

  template <class T>
  Address<T> scratch(Index count) {
    const auto bytes = static_cast<std::size_t>(buffer_bytes(count, bytes_of<T>));
    if (bytes > memory_.size()) throw std::logic_error("the plan's footprint understates its scratch");
    T* const taken = reinterpret_cast<T*>(memory_.data());
    memory_ = memory_.subspan(bytes);
    return {taken};
  }

  template <class Work, class Action>
  [[gnu::always_inline]] void perform(const Work& work, Action&& action) const {
    action();
    if constexpr (std::is_same_v<Work, TileWork>) {
      if (progress_ != nullptr) *progress_ += work.shape.multiply_adds() * static_cast<double>(reports_for_);
    }
  }

 private:
  using ErasedBody = void (*)(const void* body, NativeNode core, Range trip);

  void fork_join(Index extent, Index step, const void* body, ErasedBody call) const;

  std::span<std::byte> memory_;
  Index threads_;
  Progress* progress_;
  Index reports_for_ = 1;  // one thread reports for its whole team, so that they do not contend
};

static_assert(Node<NativeNode>);

}  // namespace weft
