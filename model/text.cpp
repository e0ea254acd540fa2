#include "model/text.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

#include "model/error.hpp"

namespace weft {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    pieces.push_back(trimmed(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return pieces;
}

std::pair<std::string, std::string> parse_assignment(std::string_view text, std::string_view what) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos) throw InputError("{}: '{}' has no '='; write KEY=VALUE", what, text);
  return {trimmed(text.substr(0, equals)), trimmed(text.substr(equals + 1))};
}

Index parse_integer(std::string_view text, std::string_view what, Index least, Index most) {
  Index value = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || value < least || value > most) {
    throw InputError("{} is '{}'; give a whole number from {} to {}", what, text, least, most);
  }
  return value;
}

double take_number(std::string_view& text) {
  double value = NAN;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

double parse_positive(std::string_view text, std::string_view what, double most) {
  constexpr double least = 1e-3;
  std::string_view rest = text;
  const double value = take_number(rest);
  if (!rest.empty() || !(value >= least && value <= most)) {
    throw InputError("{} is '{}'; give a number from {} to {}", what, text, least, most);
  }
  return value;
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices,
                         std::string_view what) {
  const auto found = std::find(choices.begin(), choices.end(), lower_case(text));
  if (found == choices.end()) {
    throw InputError("{} is '{}'; give one of {}", what, text, fmt::join(choices, ", "));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::string_view nearest(std::string_view name, std::span<const std::string_view> known) {
  const std::string lower = lower_case(name);
  // A name cut short ("clock", "cores") is nearer to the name that holds it than its edits suggest.
  const auto distance = [&](std::string_view candidate) {
    return std::pair(candidate.find(lower) == std::string_view::npos, edit_distance(lower, candidate));
  };
  return *std::min_element(known.begin(), known.end(),
                           [&](auto left, auto right) { return distance(left) < distance(right); });
}

std::string format_bytes(double bytes) {
  static constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, units[unit]);
}

std::string printable(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return line;
}

}  // namespace weft
