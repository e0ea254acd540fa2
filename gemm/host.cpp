#include "gemm/host.hpp"

#include <hwloc.h>

#include <cstdio>

#include "gemm/pages.hpp"

namespace weft {
namespace {

void read_cache(hwloc_topology_t topology, hwloc_obj_type_t level, CacheSpec& spec) {
  const hwloc_obj* found = hwloc_get_obj_by_type(topology, level, 0);
  if (found == nullptr || found->attr->cache.size == 0) return;
  const auto& cache = found->attr->cache;
  spec.bytes = static_cast<Index>(cache.size);
  if (cache.associativity > 0) spec.ways = cache.associativity;
  if (cache.linesize > 0) spec.line_bytes = cache.linesize;
}

HostCaches read_caches() {
  // Modest sizes stand in for whatever the system does not report.
  HostCaches caches{{32 << 10, 8, 64}, {512 << 10, 8, 64}, {4 << 20, 16, 64}};
  // hwloc does not survive every failed allocation. This throws first, and the next call tries again.
  { const Pages trial(Index{1} << 20); }
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return caches;
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) == 0) {
    read_cache(topology, HWLOC_OBJ_L1CACHE, caches.l1);
    read_cache(topology, HWLOC_OBJ_L2CACHE, caches.l2);
    read_cache(topology, HWLOC_OBJ_L3CACHE, caches.last);
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const auto info = [&](const char* name) {
      const char* const value = package != nullptr ? hwloc_obj_get_info_by_name(package, name) : nullptr;
      return value != nullptr ? value : "?";
    };
    std::snprintf(caches.model.data(), caches.model.size(), "%s.%s %s", info("CPUFamilyNumber"),
                  info("CPUModelNumber"), info("CPUModel"));
  }
  hwloc_topology_destroy(topology);
  return caches;
}

}  // namespace

const HostCaches& host_caches() {
  static const HostCaches caches = read_caches();
  return caches;
}

}  // namespace weft
