#include "cli/sweep_report.hpp"

#include <fmt/format.h>

#include <set>

#include "cli/html.hpp"
#include "cli/svg.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::size_t most_dots = 4000;  // off the front; more would only cover each other
constexpr std::size_t most_bars = 24;
constexpr Index most_lines = 12;

/// A logarithmic scale that fits its values closely.
struct Scale {
  double least, most, from, to;

  double at(double value) const {
    return from + (to - from) * (most > least ? std::log(value / least) / std::log(most / least) : 0.5);
  }
  double tick(int index) const { return least * std::pow(most / least, index / 4.0); }
};

}  // namespace

SweepResults::SweepResults(Row keys, const std::map<Index, Row>& rows)
    : keys_(std::move(keys)), all_(std::ssize(rows)), values_(keys_.size()) {
  std::vector<std::set<std::string>> seen(keys_.size());
  for (const auto& entry : rows) {
    const Row& cells = entry.second;
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      if (seen[key].insert(cells[key]).second) values_[key].push_back(cells[key]);
    }
    const auto number = [&](std::string_view name) {
      std::string_view text =
          cells[keys_.size() +
                (std::find(result_columns.begin(), result_columns.end(), name) - result_columns.begin())];
      return take_number(text);
    };
    if (!(number("cycles") > 0)) {
      if (first_reason_.empty()) first_reason_ = cells[keys_.size() + numeric_columns];
      continue;
    }
    points_.push_back({Row(cells.begin(), cells.begin() + std::ssize(keys_)), number("cycles"),
                       number("simulated_seconds"), number("energy_joules"), number("on_chip_bytes")});
  }
  const auto measures = [](const Point& point) {
    return std::tuple(point.seconds, point.joules, point.bytes);
  };
  std::stable_sort(points_.begin(), points_.end(),
                   [&](const Point& x, const Point& y) { return measures(x) < measures(y); });
  std::vector<const Point*> front;
  for (Point& point : points_) {
    point.is_on_front = std::none_of(front.begin(), front.end(), [&](const Point* faster) {
      return faster->joules <= point.joules && faster->bytes <= point.bytes;
    });
    if (point.is_on_front) front.push_back(&point);
  }
}

std::string SweepResults::label(const Point& point) const {
  std::string text;
  for (std::size_t key = 0; key < keys_.size(); ++key)
    text += fmt::format("{}{}={}", key == 0 ? "" : ", ", keys_[key], point.values[key]);
  return text;
}

Json SweepResults::describe() const {
  Json report{{"points", all_}, {"infeasible", all_ - std::ssize(points_)}, {"pareto", Json::array()}};
  for (const Point& point : points_) {
    if (!point.is_on_front) continue;
    Json& entry = report["pareto"].emplace_back();
    for (std::size_t key = 0; key < keys_.size(); ++key) entry[keys_[key]] = point.values[key];
    entry.update(Json{{"cycles", std::llround(point.cycles)},
                      {"simulated_seconds", point.seconds},
                      {"energy_joules", point.joules},
                      {"on_chip_bytes", std::llround(point.bytes)}});
  }
  return report;
}

void SweepResults::print() const {
  print_line("points", fmt::format("{}, of which {} cannot run", all_, all_ - std::ssize(points_)));
  if (!first_reason_.empty()) print_line("", "the first is " + first_reason_);
  Index on_front = 0;
  for (const Point& point : points_) {
    if (!point.is_on_front || on_front++ >= most_lines) continue;
    print_line(on_front == 1 ? "front" : "",
               fmt::format("{:9.4g} ms {:9.4g} mJ {:>10}  {}", 1e3 * point.seconds, 1e3 * point.joules,
                           format_bytes(point.bytes), label(point)));
  }
  if (on_front > most_lines)
    print_line("", fmt::format("and {} slower ones; --report and --json show all", on_front - most_lines));
}

std::string SweepResults::scatter(double Point::*measure, double scale, std::string_view name) const {
  const auto [low, high] =
      std::minmax_element(points_.begin(), points_.end(),
                          [&](const Point& x, const Point& y) { return x.*measure < y.*measure; });
  const Scale x{points_.front().seconds, points_.back().seconds, 70, 440};
  const Scale y{(*low).*measure, (*high).*measure, 300, 30};
  std::string body = text(255, 350, "time, ms") + text(4, 12, name, "start");
  for (int tick = 0; tick <= 4; ++tick) {
    body += box(x.at(x.tick(tick)), 22, 0.5, 286, "#ccc") +
            text(x.at(x.tick(tick)), 326, fmt::format("{:.3g}", 1e3 * x.tick(tick)));
    body += box(62, y.at(y.tick(tick)), 386, 0.5, "#ccc") +
            text(58, y.at(y.tick(tick)) + 4, fmt::format("{:.3g}", scale * y.tick(tick)), "end");
  }
  for (const bool on_front : {false, true}) {
    for (std::size_t index = 0; index < points_.size();
         index += on_front ? 1 : 1 + points_.size() / most_dots) {
      const Point& point = points_[index];
      if (point.is_on_front != on_front) continue;
      body += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"><title>{}</title></circle>)",
                          x.at(point.seconds), y.at(point.*measure), on_front ? 4.5 : 3,
                          on_front ? "#d55e00" : "#0072b266", escaped(label(point)));
    }
  }
  return svg(470, 360, body);
}

std::string SweepResults::best_by_value(std::size_t key) const {
  std::map<std::string, double> best;
  double slowest = 0;
  for (const Point& point : points_) {
    if (best.emplace(point.values[key], point.seconds).second) slowest = point.seconds;
  }
  std::string body;
  double y = 0;
  for (std::size_t index = 0; index < values_[key].size();
       index += 1 + values_[key].size() / (most_bars + 1), y += 20) {
    const std::string& value = values_[key][index];
    const double width = best.contains(value) ? 260 * best[value] / slowest : 0;
    body += text(104, y + 14, escaped(value), "end") + box(110, y + 2, width, 15, "#0072b2") +
            text(116 + width, y + 14,
                 best.contains(value) ? fmt::format("{:.4g} ms", 1e3 * best[value]) : "cannot run", "start");
  }
  return svg(470, y + 4, body);
}

std::string SweepResults::page(std::string_view title) const {
  std::string body = fmt::format(R"(<p class="note">{} points, of which {} cannot run.</p>)", all_,
                                 all_ - std::ssize(points_));
  if (points_.empty()) return html_page(title, body);
  constexpr std::string_view note =
      "Orange points are on the Pareto front of time, energy and on-chip memory.";
  body += R"(<div class="row">)" +
          section("Energy and time", note, scatter(&Point::joules, 1e3, "energy, mJ")) +
          section("Memory and time", note, scatter(&Point::bytes, 0x1p-20, "on-chip memory, MiB")) +
          R"(</div><div class="row">)";
  for (std::size_t key = 0; key < keys_.size(); ++key)
    body += section(escaped(keys_[key]), "The best time with each value.", best_by_value(key));
  std::string rows = "<tr><th>point<th>ms<th>mJ<th>on-chip memory";
  for (const Point& point : points_) {
    if (point.is_on_front)
      rows += fmt::format("<tr><th>{}<td>{:.4g}<td>{:.4g}<td>{}", escaped(label(point)), 1e3 * point.seconds,
                          1e3 * point.joules, format_bytes(point.bytes));
  }
  return html_page(
      title, body + "</div>" +
                 section("Pareto front",
                         "No other point is as good in all three. Of equal points, the first is listed.",
                         "<table>" + rows + "</table>"));
}

}  // namespace weft::cli
