// The error for input that the user can mend.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace weft {

/// Its message is one line that names the input, the cause and the mend.
class InputError : public std::invalid_argument {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::invalid_argument(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace weft
