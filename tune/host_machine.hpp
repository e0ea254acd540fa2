// One core of this CPU as a simulated machine.
#pragma once

#include <span>
#include <string_view>

#include "model/machine.hpp"

namespace weft::tune {

/// From hwloc, and from two seconds of running the micro-kernel on data in each layer of memory.
Machine measure_host();

/// The keys that are measured, and those that are read from hwloc or the kernel. The rest are assumed.
std::span<const std::string_view> measured_keys();
std::span<const std::string_view> reported_keys();

}  // namespace weft::tune
