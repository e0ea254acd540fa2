// Reads a small text file whole.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// Throws InputError if it cannot be read, or is past 1 MiB. `kind` is as "a workload".
std::string read_small_file(const std::string& path, std::string_view kind);

/// With any line ends, and without a byte order mark. Throws InputError, naming `path`, if it is not UTF-8.
std::vector<std::string> lines_of(std::string_view text, const std::string& path);

}  // namespace weft
