// Reads a small text file whole.
#pragma once

#include <string>
#include <string_view>

namespace weft::cli {

/// Throws InputError if it cannot be read, or is past 1 MiB. `kind` is as "a workload".
std::string read_small_file(const std::string& path, std::string_view kind);

}  // namespace weft::cli
