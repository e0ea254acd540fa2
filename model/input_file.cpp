#include "model/input_file.hpp"

#include <fstream>
#include <sstream>
#include <system_error>

#include "model/error.hpp"

namespace weft {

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

std::vector<std::string> lines_of(std::string_view text, const std::string& path) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (text.find('\0') != std::string::npos)
    throw InputError("{}: not UTF-8 text; save it as CSV UTF-8", path);
  std::istringstream stream{std::string(text)};
  const char line_end = text.find('\n') == std::string::npos ? '\r' : '\n';
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line, line_end);) lines.push_back(line);
  return lines;
}

}  // namespace weft
