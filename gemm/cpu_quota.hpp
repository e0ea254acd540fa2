// The container's limit on CPU time.
#pragma once

#include <optional>
#include <string>

#include "model/index.hpp"

namespace weft {

/// The whole CPUs that this process's control groups allow, if they set a limit. Tests give another `root`.
std::optional<Index> cpu_quota(const std::string& root = "");

}  // namespace weft
