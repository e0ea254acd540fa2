// The host's caches.
#pragma once

#include "model/machine.hpp"

namespace weft {

struct HostCaches {
  CacheSpec l1;
  CacheSpec l2;
  CacheSpec last;                ///< the outermost level
  std::array<char, 96> model{};  ///< of the CPU
};

/// From hwloc, read once.
const HostCaches& host_caches();

}  // namespace weft
