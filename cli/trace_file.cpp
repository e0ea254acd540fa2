#include "cli/trace_file.hpp"

#include <fmt/core.h>

#include <array>

#include "cli/report.hpp"

namespace weft::cli {

std::string trace_text(const Machine& machine, Cycles cycles, const sim::Timeline& timeline) {
  static constexpr std::array names{"update", "sum",        "wait for DRAM", "wait for a collective", "fetch",
                                    "store",  "all-gather", "all-to-all",    "reduce-scatter"};
  const auto microseconds = [&](Cycles time) { return 1e6 * machine.seconds(static_cast<double>(time)); };
  std::string events;
  const auto add = [&](const Json& event) { events += (events.empty() ? "" : ",\n") + event.dump(); };
  const auto name = [&](const char* what, Index process, Index thread, const std::string& text) {
    add({{"ph", "M"}, {"name", what}, {"pid", process}, {"tid", thread}, {"args", {{"name", text}}}});
  };

  // Perfetto treats 0 as no process, and wants every thread's number to be its own.
  name("process_name", 1, 1, "chip");
  for (Index bin = 0; bin * timeline.bin_cycles() < cycles; ++bin) {
    sim::CoreTime time;
    for (const auto& track : timeline.tracks())
      time.add(track.bins[static_cast<std::size_t>(std::min(bin, sim::Timeline::max_bins - 1))]);
    const Range span = trip_at(bin * timeline.bin_cycles(), timeline.bin_cycles(), cycles);
    add({{"ph", "C"},
         {"name", "share of core time"},
         {"pid", 1},
         {"ts", microseconds(span.begin)},
         {"args", breakdown_of(time, static_cast<double>(span.size * machine.cores()))}});
  }
  for (Index node = 0; node < machine.grid.nodes(); ++node) {
    const Index cores = 2 * node + 2;
    name("process_name", cores, cores,
         fmt::format("node ({}, {})", node / machine.grid.cols, node % machine.grid.cols));
    name("thread_name", cores, cores, "cores");
    name("thread_name", cores, cores + 1, "DMA");
    for (const sim::Span& span : timeline.tracks()[static_cast<std::size_t>(node)].spans) {
      add({{"ph", "X"},
           {"name", names[static_cast<std::size_t>(span.activity)]},
           {"pid", cores},
           {"tid", span.activity < sim::Activity::fetch ? cores : cores + 1},
           {"ts", microseconds(span.begin)},
           {"dur", microseconds(span.end - span.begin)}});
    }
  }
  return "{\"traceEvents\":[\n" + events + "\n]}\n";
}

}  // namespace weft::cli
