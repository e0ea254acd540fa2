#include "cli/csv.hpp"

#include <iomanip>
#include <sstream>

#include "model/text.hpp"

namespace weft::cli {

Row cells_of(std::string_view line, char separator) {
  Row cells(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"' && (quoted || trimmed(cells.back()).empty()) &&
        !(quoted && line.substr(at).starts_with("\"\""))) {
      quoted = !quoted;
    } else if (line[at] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[at];
      if (quoted && line[at] == '"') ++at;
    }
  }
  for (std::string& cell : cells) cell = trimmed(cell);
  return cells;
}

bool is_blank(const Row& cells) {
  return std::all_of(cells.begin(), cells.end(), [](const std::string& cell) { return cell.empty(); });
}

std::string csv_line(const Row& cells) {
  std::ostringstream line;
  for (const std::string& cell : cells) {
    cell.find_first_of(",;\"") == std::string::npos ? line << cell : line << std::quoted(cell, '"', '"');
    line << (&cell == &cells.back() ? '\n' : ',');
  }
  return line.str();
}

}  // namespace weft::cli
