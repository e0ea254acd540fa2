#include "cli/line_reader.hpp"

#include <system_error>
#include <utility>

#include "model/error.hpp"

namespace weft::cli {

LineReader::LineReader(const std::string& path, std::string_view kind)
    : path_(path), kind_(kind), file_(path, std::ios::binary) {
  refill();
  if (buffer_.starts_with("\x1f\x8b"))
    throw InputError("{}: it is compressed; unpack it with gunzip, or with tar if it is a .tar.gz", path);
  if (buffer_.starts_with("\x93NUMPY") || buffer_.starts_with("PK\x03"))
    throw InputError("{}: NumPy's format cannot be read here; name {}, as scipy.io.mmwrite writes", path,
                     kind);
  if (buffer_.find('\0') < 4096)
    throw InputError("{}: not UTF-8 text; name {}, saved as plain text", path, kind);
  if (buffer_.starts_with("\xef\xbb\xbf")) at_ = 3;
}

void LineReader::refill() {
  constexpr std::size_t chunk = 1 << 16;
  buffer_.erase(0, std::exchange(at_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk);
  if (!file_.is_open() || file_.read(buffer_.data() + kept, chunk).bad())
    throw InputError("{}: cannot read it ({}); name {}", path_, std::generic_category().message(errno),
                     kind_);
  buffer_.resize(kept + static_cast<std::size_t>(file_.gcount()));
}

std::optional<std::string_view> LineReader::next() {
  for (;;) {
    const std::string_view rest = std::string_view(buffer_).substr(at_);
    if (!rest.empty() && std::exchange(after_return_, false) && rest.front() == '\n') {
      ++at_;
      continue;
    }
    const auto length = static_cast<std::size_t>(
        std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; }) -
        rest.begin());
    if (length > longest_line)
      throw InputError("{}, line {}: past the limit of 1 MiB; name {}", path_, number_ + 1, kind_);
    if (length == rest.size() && !file_.eof()) {
      refill();
      continue;
    }
    if (rest.empty()) return {};
    after_return_ = rest.substr(length).starts_with('\r');
    at_ += std::min(length + 1, rest.size());
    ++number_;
    return rest.substr(0, length);
  }
}

}  // namespace weft::cli
