// Reading and writing the small pieces of text that plans and machine descriptions are made of.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/index.hpp"

namespace weft {

std::string lower_case(std::string_view text);

/// Without the blanks and line ends around it.
std::string trimmed(std::string_view text);

/// The pieces between separators, without the blanks around them.
std::vector<std::string> split(std::string_view text, char separator);

/// Splits "key=value". Here and below, `what` names the input in the error.
std::pair<std::string, std::string> parse_assignment(std::string_view text, std::string_view what);

Index parse_integer(std::string_view text, std::string_view what, Index least, Index most = max_extent);

/// From 0.001.
double parse_positive(std::string_view text, std::string_view what, double most);

/// The number at the start of `text`, which keeps what follows it. NaN if there is none.
double take_number(std::string_view& text);

/// The position of `text` among `choices`, in any letter case.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices,
                         std::string_view what);

/// The known name that the fewest edits turn `name` into.
std::string_view nearest(std::string_view name, std::span<const std::string_view> known);

/// "512 KiB", "1.5 MiB".
std::string format_bytes(double bytes);

/// `text` with its control characters replaced, so that it is one line and cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace weft
