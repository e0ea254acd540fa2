// The routines' names, without the letter of a type.
#pragma once

#include <array>
#include <string_view>

namespace weft {

/// In the order of `Routine`.
inline constexpr std::array<std::string_view, 14> routine_names{"gemm",  "gemmt", "symm",  "hemm", "syrk",
                                                                "herk",  "syr2k", "her2k", "trmm", "trsm",
                                                                "potrf", "potrs", "getrf", "getrs"};

}  // namespace weft
