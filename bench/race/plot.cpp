#include "bench/race/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weft::race {

double Ratios::geometric_mean() const {
  double logs = 0;
  for (const double value : values) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values.size()));
}

double Ratios::worst() const { return *std::min_element(values.begin(), values.end()); }

std::string plot(const std::vector<Ratios>& rows) {
  constexpr double row_height = 40;
  constexpr double top = 36;
  const double bottom = top + row_height * static_cast<double>(rows.size());
  const auto x_of = [](double ratio) { return 270 + 120 * std::log2(std::clamp(ratio, 0.5, 16.0)); };
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{}" font-family="sans-serif" font-size="13">)"
      R"(<rect width="100%" height="100%" fill="white"/><text x="150" y="22">)"
      "Speed over the fastest rival. A dot is a shape, and a bar the geometric mean.</text>\n",
      bottom + 30);
  for (const double tick : {0.5, 1.0, 2.0, 4.0, 8.0, 16.0}) {
    svg += fmt::format(
        R"(<path d="M{0} {1}V{2}" stroke="{3}"/><text x="{0}" y="{4}" text-anchor="middle">{5}×</text>)"
        "\n",
        x_of(tick), top, bottom, tick == 1 ? "#333" : "#ddd", bottom + 18, tick);
  }
  double y = top + row_height / 2;
  for (const Ratios& row : rows) {
    svg += fmt::format(R"(<text x="10" y="{}">{}, {} thread{}</text><g fill="#2166ac" opacity=".55">)", y + 4,
                       row.class_name, row.threads, row.threads == 1 ? "" : "s");
    double spread = 0;
    for (const double value : row.values) {
      spread = std::fmod(spread + 0.618, 1.0);
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/>)", x_of(value), y - 12 + 24 * spread);
    }
    svg += fmt::format(R"(</g><path d="M{:.1f} {}v32" stroke="#b2182b" stroke-width="3"/>)"
                       "\n",
                       x_of(row.geometric_mean()), y - 16);
    y += row_height;
  }
  return svg + "</svg>\n";
}

}  // namespace weft::race
