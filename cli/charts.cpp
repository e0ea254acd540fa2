#include "cli/charts.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "cli/svg.hpp"
#include "sim/fabric.hpp"

namespace weft::cli {
namespace {

std::string work(double share) { return fmt::format("hsl(202,90%,{:.0f}%)", 95 - 62 * share); }

/// A map of the grid, in a square of fixed size with a colour scale below it.
class GridMap {
 public:
  explicit GridMap(const GridShape& grid)
      : cell(std::min(side / real(std::max(grid.rows, grid.cols)), 110.0)), grid_(grid) {}

  double x(Index node) const {
    return (width - cell * real(grid_.cols)) / 2 + cell * (real(node % grid_.cols) + 0.5);
  }
  double y(Index node) const {
    return (side - cell * real(grid_.rows)) / 2 + cell * (real(node / grid_.cols) + 0.5);
  }
  std::string name(Index node) const { return fmt::format("({}, {})", node / grid_.cols, node % grid_.cols); }

  static std::string finish(std::string body, std::string (*colour)(double), double most) {
    for (int step = 0; step < 20; ++step)
      body += box(130 + 10 * step, side + 12, 10.5, 10, colour(step / 19.0));
    return svg(width, side + 30,
               body + text(124, side + 21, "0%", "end") +
                   text(336, side + 21, fmt::format("{:.3g}%", 100 * most), "start"));
  }

  double cell;

 private:
  static constexpr double width = 460;
  static constexpr double side = 340;
  GridShape grid_;
};

/// A logarithmic axis that spans whole decades.
struct LogAxis {
  LogAxis(double least, double most, double from, double to)
      : low(std::floor(std::log10(least))),
        high(std::max(std::ceil(std::log10(most)), low + 1)),
        start(from),
        end(to) {}

  double at(double value) const { return start + (end - start) * (std::log10(value) - low) / (high - low); }

  double low, high, start, end;
};

}  // namespace

std::string_view colour_of(std::size_t part) {
  static constexpr std::array colours{"#0072b2", "#56b4e9", "#e69f00", "#d55e00", "#cc79a7", "#dddddd"};
  return colours[part];
}

std::string roofline_chart(const Json& report, const Machine& machine) {
  struct Roof {
    const char* layer;
    double bytes_per_cycle;
    const char* colour;
  };
  const std::array<Roof, 3> roofs{
      {{"l1", machine.total_speed() * real(machine.cores_per_node) * machine.l1.bytes_per_cycle, "#0072b2"},
       {"local", machine.total_speed() * machine.local.bytes_per_cycle, "#009e73"},
       {"dram", machine.dram.bytes_per_cycle, "#d55e00"}}};
  const double peak = report["peak_gflops"];
  const double achieved = report["gflops"];
  if (achieved <= 0) return "<p>There is nothing to multiply.</p>";
  const auto ridge = [&](const Roof& roof) {
    return peak / (roof.bytes_per_cycle * machine.clock_mhz / 1e3);
  };
  const auto intensity = [&](const Roof& roof) {
    const double bytes = report["traffic"][roof.layer];
    return bytes > 0 ? report["flops"].get<double>() / bytes : ridge(roof);
  };
  std::vector<double> shown;
  for (const Roof& roof : roofs)
    shown.insert(shown.end(),
                 {ridge(roof) / 2, intensity(roof) / 1.5, 1.5 * intensity(roof), 1.5 * ridge(roof)});
  const LogAxis x(*std::min_element(shown.begin(), shown.end()),
                  *std::max_element(shown.begin(), shown.end()), 56, 445);
  const LogAxis y(std::min(achieved / 2, peak / 8), 1.3 * peak, 330, 10);

  std::string body =
      text(250, 366, "flop for each byte of the layer's traffic") + text(60, 24, "GFLOP/s", "start");
  for (auto decade = static_cast<int>(x.low); decade <= x.high; ++decade) {
    const double value = std::pow(10, decade);
    body += box(x.at(value), y.end, 1, y.start - y.end, "#e4e4e4") +
            text(x.at(value), y.start + 16, fmt::format("{:g}", value));
  }
  for (auto decade = static_cast<int>(y.low); decade <= y.high; ++decade) {
    const double value = std::pow(10, decade);
    body += box(x.start, y.at(value), x.end - x.start, 1, "#e4e4e4") +
            text(x.start - 5, y.at(value) + 4, fmt::format("{:g}", value), "end");
  }
  double label_y = y.start - 56;
  for (const Roof& roof : roofs) {
    const double foot = std::max(std::pow(10, x.low), ridge(roof) * std::pow(10, y.low) / peak);
    body +=
        fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="2"/>)", x.at(foot),
                    y.at(peak * foot / ridge(roof)), x.at(ridge(roof)), y.at(peak), roof.colour);
    body += box(x.at(ridge(roof)), y.at(peak) - 1, x.end - x.at(ridge(roof)), 2, "#333");
    body += text(x.end - 6, label_y += 15, roof.layer, "end", roof.colour);
    if (report["traffic"][roof.layer] == 0) continue;
    body += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" fill="{}"><title>{}: {:.3g} flop a byte</title></circle>)",
        x.at(intensity(roof)), y.at(achieved), roof.colour, roof.layer, intensity(roof));
  }
  return svg(460, 370, body + text(x.end - 6, y.at(peak) - 6, fmt::format("peak {:.5g}", peak), "end"));
}

std::string link_chart(const Machine& machine, Cycles cycles, const std::vector<Cycles>& link_busy_cycles) {
  using sim::Fabric;
  static constexpr std::array directions{"east", "west", "south", "north"};
  const GridMap map(machine.grid);
  const double most = real(*std::max_element(link_busy_cycles.begin(), link_busy_cycles.end()));
  const double router = map.cell * 0.11;  // half its side
  const double lane = map.cell * 0.12;
  const double reach = map.cell / 2 - router;
  std::string body;
  for (Index node = 0; node < machine.grid.nodes(); ++node) {
    const double x = map.x(node);
    const double y = map.y(node);
    // A link is drawn from its router to half way, where it meets the one that comes the other way.
    const std::array<std::array<double, 4>, Fabric::ports> stubs{
        {{x + router, y - lane, reach, 2 * lane},
         {x - router - reach, y - lane, reach, 2 * lane},
         {x - lane, y + router, 2 * lane, reach},
         {x - lane, y - router - reach, 2 * lane, reach}}};
    for (Index port = 0; port < Fabric::ports; ++port) {
      const double busy = real(link_busy_cycles[Fabric::ports * node + port]);
      const auto& stub = stubs[port];
      if (busy == 0) continue;
      body += box(stub[0], stub[1], stub[2], stub[3], heat(busy / most),
                  fmt::format("{} {}: {:.3g}%", map.name(node), directions[port], 100 * busy / real(cycles)));
    }
    body += box(x - router, y - router, 2 * router, 2 * router, "#999");
  }
  for (Index port = 0; port < machine.dram_ports(); ++port) {
    const Index node = machine.router_of_dram_port(port);
    body += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="#0072b2"><title>DRAM</title></circle>)",
        map.x(node), map.y(node), std::max(1.6 * router, 3.0));
  }
  return GridMap::finish(body, heat, most / std::max(real(cycles), 1.0));
}

std::string balance_chart(const Machine& machine, Cycles cycles,
                          const std::vector<sim::CoreTime>& node_times) {
  const GridMap map(machine.grid);
  const double available = std::max(real(cycles) * real(machine.cores_per_node), 1.0);
  std::string body;
  for (Index node = 0; node < machine.grid.nodes(); ++node) {
    const double share = (node_times[node].compute + node_times[node].pack) / available;
    const std::string figure = fmt::format("{:.0f}%", 100 * share);
    const double side = map.cell * 0.94;
    body += box(map.x(node) - side / 2, map.y(node) - side / 2, side, side, work(share),
                map.name(node) + ": " + figure);
    if (map.cell > 36)
      body += text(map.x(node), map.y(node) + 4, figure, "middle", share > 0.6 ? "#fff" : "#222");
  }
  return GridMap::finish(body, work, 1);
}

std::string timeline_chart(const Machine& machine, Cycles cycles, const sim::Timeline& timeline) {
  constexpr Index most_rows = 32;
  constexpr double left = 70;
  constexpr double width = 880;
  const Index nodes = machine.grid.nodes();
  const Index per_row = ceil_div(nodes, most_rows);
  const double height = std::clamp(280 / real(ceil_div(nodes, per_row)), 12.0, 80.0);
  const auto x_of = [&](Cycles time) { return left + width * real(time) / std::max(real(cycles), 1.0); };
  std::array<std::string, 6> paths;
  std::string body;
  double top = 0;
  for (Index first = 0; first < nodes; first += per_row, top += height) {
    const Range group = trip_at(first, per_row, nodes);
    body +=
        text(left - 6, top + height / 2 + 3,
             per_row == 1 ? GridMap(machine.grid).name(first) : fmt::format("{}–{}", first, group.end() - 1),
             "end");
    for (Index bin = 0; bin < sim::Timeline::max_bins && bin * timeline.bin_cycles() < cycles; ++bin) {
      const Range span = trip_at(bin * timeline.bin_cycles(), timeline.bin_cycles(), cycles);
      sim::CoreTime time;
      for (Index node = first; node < group.end(); ++node) time.add(timeline.tracks()[node].bins[bin]);
      double y = top + height - 1;
      std::size_t part = 0;
      for (const double share : breakdown_of(time, real(span.size * group.size * machine.cores_per_node))) {
        const double rise = share * (height - 1);
        if (rise >= 0.05)
          paths[part] += fmt::format("M{:.1f} {:.1f}H{:.1f}v{:.1f}H{:.1f}", x_of(span.begin), y,
                                     x_of(span.end()), -rise, x_of(span.begin));
        y -= rise;
        ++part;
      }
    }
  }
  for (std::size_t part = 0; part < paths.size(); ++part)
    body += fmt::format(R"(<path d="{}" fill="{}"/>)", paths[part], colour_of(part));
  return svg(960, top + 20,
             body + text(left, top + 14, "0", "start") +
                 text(left + width, top + 14, fmt::format("{} cycles", cycles), "end"));
}

}  // namespace weft::cli
