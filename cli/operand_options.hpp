// The options and limits that dense and sparse problems have in common. These throw InputError.
#pragma once

#include <span>
#include <string>

#include "model/dtype.hpp"

namespace weft::cli {

Dtype parse_dtype(std::string_view text);

/// "2", "-0.5", "1+2i", "3j".
c64 parse_scalar(const std::string& text, std::string_view what, const Dtype& dtype);

/// 1 if it is not given.
std::uint64_t parse_seed(const std::string& text);

/// The type that --dtype `asked` for, or else the narrowest that holds those of the named files.
Dtype common_dtype(std::span<const std::pair<std::string, Dtype>> files, const std::string& asked);

double usable_memory_bytes();

}  // namespace weft::cli
