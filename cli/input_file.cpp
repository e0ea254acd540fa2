#include "cli/input_file.hpp"

#include <fstream>
#include <system_error>

#include "model/error.hpp"

namespace weft::cli {

std::string read_small_file(const std::string& path, std::string_view kind) {
  constexpr std::size_t max_bytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  if (!file || file.read(text.data(), std::ssize(text)).bad()) {
    throw InputError("{}: cannot read it ({}); name {}", path, std::generic_category().message(errno), kind);
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > max_bytes) throw InputError("{}: past the limit of 1 MiB; name {}", path, kind);
  return text;
}

}  // namespace weft::cli
