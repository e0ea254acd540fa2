// The pieces that charts are drawn from. Their words must be safe as markup.
#pragma once

#include <fmt/core.h>

#include <string>

namespace weft::cli {

inline std::string svg(double width, double height, std::string_view body) {
  return fmt::format(R"(<svg viewBox="0 0 {:.0f} {:.0f}" role="img">{}</svg>)", width, height, body);
}

inline std::string text(double x, double y, std::string_view words, std::string_view anchor = "middle",
                        std::string_view colour = "#444") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)", x, y, anchor,
                     colour, words);
}

inline std::string box(double x, double y, double width, double height, std::string_view colour,
                       std::string_view tip = "") {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">{}</rect>)", x,
                     y, width, height, colour, tip.empty() ? "" : fmt::format("<title>{}</title>", tip));
}

/// From pale to dark.
inline std::string heat(double share) {
  return fmt::format("hsl({:.0f},85%,{:.0f}%)", 50 - 50 * share, 88 - 53 * share);
}

}  // namespace weft::cli
