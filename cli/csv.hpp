// The cells of CSV files, as people and spreadsheets save them.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

using Row = std::vector<std::string>;

inline constexpr std::array csv_separators{',', ';', '\t', '|'};

/// A separator within double quotes is text, and so is a doubled quote.
Row cells_of(std::string_view line, char separator);

bool is_blank(const Row& cells);

/// With commas and a line end.
std::string csv_line(const Row& cells);

}  // namespace weft::cli
