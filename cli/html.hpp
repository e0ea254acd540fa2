// The frame of a page with no scripts and nothing to fetch.
#pragma once

#include <string>
#include <string_view>

namespace weft::cli {

/// So that it stays text.
std::string escaped(std::string_view words);

/// All but `name` are markup.
std::string section(std::string_view title, std::string_view note, std::string_view content,
                    std::string_view name = "");

/// `title` is text.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace weft::cli
