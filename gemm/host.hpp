// The host's caches.
#pragma once

#include "model/machine.hpp"

namespace weft {

struct HostCaches {
  CacheSpec l1;
  CacheSpec l2;
  CacheSpec last;  ///< the outermost level
};

/// From hwloc, read once.
const HostCaches& host_caches();

}  // namespace weft
