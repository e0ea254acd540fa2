// What the host offers: caches and threads.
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

/// How many threads a product may use when the caller names no number.
Index default_threads();

}  // namespace weft
