#include "cli/html_report.hpp"

#include <fmt/core.h>

#include "cli/charts.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; max-width: 1160px; margin: 20px auto; padding: 0 16px }
h1 { font-size: 22px; margin: 0 } h2 { font-size: 16px; margin: 18px 0 2px } p { margin: 4px 0 8px }
.note { color: #666; font-size: 13px } .verdict { background: #eef5fa; border-left: 4px solid #0072b2; padding: 8px 12px }
.row { display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr)); gap: 0 24px }
.figures { display: flex; flex-wrap: wrap; gap: 4px 32px; margin: 10px 0 } .figures b { display: block; font-size: 20px }
.bar { display: flex; height: 28px; margin: 8px 0 } .key { white-space: nowrap; margin-right: 14px; display: inline-block }
.key i { display: inline-block; width: 11px; height: 11px; margin-right: 5px }
table { border-collapse: collapse; width: 100% } th, td { text-align: right; padding: 1px 8px } th:first-child { text-align: left }
svg { width: 100%; font-size: 13px } .timeline svg { font-size: 9px } code { overflow-wrap: anywhere; font-size: 13px }
)";

std::string escaped(std::string_view words) {
  std::string safe;
  for (const char letter : printable(words)) {
    safe += std::string_view("<>&\"'").find(letter) == std::string_view::npos
                ? std::string(1, letter)
                : fmt::format("&#{};", int{letter});
  }
  return safe;
}

std::string section(std::string_view title, std::string_view note, std::string_view content,
                    std::string_view name = "") {
  return fmt::format(R"(<section class="{}"><h2>{}</h2><p class="note">{}</p>{}</section>)", name, title,
                     note, content);
}

std::string figures(const Json& report) {
  const auto figure = [](const std::string& value, std::string_view label) {
    return fmt::format("<div><b>{}</b>{}</div>", value, label);
  };
  const auto number = [&](const char* key, double scale, std::string_view unit) {
    return fmt::format("{:.4g}{}", scale * report[key].get<double>(), unit);
  };
  return R"(<div class="figures">)" + figure(report["cycles"].dump(), "cycles") +
         figure(number("simulated_seconds", 1e3, " ms"), "time") +
         figure(fmt::format("{:.5g}", report["gflops"].get<double>()), "GFLOP/s") +
         figure(number("efficiency", 100, "%"), "of peak") +
         figure(number("energy_joules", 1e3, " mJ"), "energy") + figure(verdict_text(report), "check") +
         "</div>";
}

std::string breakdown(const Json& shares) {
  std::string bar;
  std::string key;
  std::size_t part = 0;
  for (const auto& item : shares.items()) {
    const double percent = 100 * item.value().get<double>();
    bar += fmt::format(R"(<div style="width:{:.2f}%;background:{}"></div>)", percent, colour_of(part));
    key += fmt::format(R"(<span class="key"><i style="background:{}"></i>{} {:.1f}%</span>)",
                       colour_of(part++), item.key(), percent);
  }
  return fmt::format(R"(<div class="bar">{}</div>{})", bar, key);
}

std::string traffic(const Json& report) {
  std::string rows = "<tr><th>layer<th>traffic<th>lower bound<th>ratio";
  for (const auto& item : report["traffic"].items()) {
    const double bytes = item.value();
    const double bound = report["traffic_bound"][item.key()];
    rows += fmt::format("<tr><th>{}<td>{}<td>{}<td>{}", item.key(), format_bytes(bytes), format_bytes(bound),
                        bound > 0 ? fmt::format("{:.2f}", bytes / bound) : "");
  }
  return "<table>" + rows + "</table>";
}

}  // namespace

std::string html_report(const Json& report, const Machine& machine, const sim::Observations& observations) {
  const Cycles cycles = report["cycles"];
  const std::string title = escaped(fmt::format("{} on {}", product_text(report), machine.name));
  std::string page = fmt::format(
      R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
      R"(<title>{0}</title><style>{1}</style><h1>{0}</h1><p class="note">{2}</p>{3}<p class="verdict">{4}</p>)",
      title, style, escaped(machine_text(machine)), figures(report),
      escaped(report["bottleneck"].get<std::string>()));
  page += R"(<div class="row">)" +
          section("Breakdown", "Where the cores' time went.", breakdown(report["breakdown"])) +
          section("Traffic", "Each layer's bytes, beside the least that any order of the work needs.",
                  traffic(report)) +
          "</div>";
  page += R"(<div class="row">)" +
          section("Roofline", "Each dot is held under the slope of its colour.",
                  roofline_chart(report, machine)) +
          section("Link heat map",
                  machine.grid.nodes() == 1 ? "A single node has no links. Its DRAM is blue."
                                            : "How busy each link out of a router was. DRAM is blue.",
                  link_chart(machine, cycles, observations.link_busy_cycles)) +
          section("Load balance", "How much of the run each node computed or packed.",
                  balance_chart(machine, cycles, observations.node_times)) +
          "</div>";
  page += section("Timeline", "The breakdown over time, for each node or run of nodes.",
                  timeline_chart(machine, cycles, observations.timeline), "timeline");
  return page +
         section("Replay", "This command spells out the whole plan.",
                 "<code>" + escaped(report["replay"].get<std::string>()) + "</code>") +
         "</html>\n";
}

}  // namespace weft::cli
