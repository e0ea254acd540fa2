#include "cli/html_report.hpp"

#include <fmt/core.h>

#include "cli/charts.hpp"
#include "cli/html.hpp"
#include "model/text.hpp"

namespace weft::cli {
namespace {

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

std::string html_report(const Json& report, const Machine& machine, const sim::Observations& observations,
                        std::string_view more) {
  const Cycles cycles = report["cycles"];
  std::string page =
      fmt::format(R"(<p class="note">{}</p>{}<p class="verdict">{}</p>{})", escaped(machine_text(machine)),
                  figures(report), escaped(report["bottleneck"].get<std::string>()), more);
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
  page += section("Replay", "This command spells out the whole plan.",
                  "<code>" + escaped(report["replay"].get<std::string>()) + "</code>");
  return html_page(fmt::format("{} on {}", product_text(report), machine.name), page);
}

}  // namespace weft::cli
