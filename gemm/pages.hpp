// Owned, uninitialised memory for matrices and scratch.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

#include "model/index.hpp"

namespace weft {

/// Large sizes ask for huge pages, which spare the TLB and keep a packed block from colliding with itself in
/// a physically indexed cache.
class Pages {
 public:
  static constexpr Index least_huge_bytes = Index{256} << 10;

  Pages() = default;

  /// Throws std::bad_alloc.
  explicit Pages(Index bytes);

  std::span<std::byte> bytes() const { return {memory_.get(), size_}; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(memory_.get());
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t size_ = 0;
};

/// At least `bytes` that the calling thread keeps until it next calls this or ends. Throws std::bad_alloc.
std::span<std::byte> thread_scratch(Index bytes);

}  // namespace weft
