#include "sim/bottleneck.hpp"

#include <fmt/core.h>

#include <array>

#include "model/core_cost.hpp"

namespace weft::sim {
namespace {

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

struct Cause {
  double core_cycles;
  std::string name;
  std::string evidence;  // with {} for its share of core time
};

/// Cores wait for transfers because something on their way is full, or else because of latency alone.
Cause waiting_for_transfers(const Counters& counters) {
  const double waiting = counters.time.dram_stall + counters.time.network;
  const Busiest& busiest = counters.busiest;
  const Cycles most = std::max({busiest.dram_port, busiest.link, busiest.dma});
  const double busy = static_cast<double>(most) / static_cast<double>(counters.cycles);
  if (busy < 0.25) {
    return {waiting,
            counters.time.dram_stall > counters.time.network ? "the latency of the round trip to DRAM"
                                                             : "the latency of collectives",
            fmt::format(
                "the cores wait {{}} of their time, though no channel, link or DMA engine is over {} busy",
                percent(busy))};
  }
  const auto [name, part] = most == busiest.dram_port ? std::pair("DRAM bandwidth", "channel")
                            : most == busiest.link    ? std::pair("the network's bandwidth", "link")
                                                      : std::pair("the DMA engines", "engine");
  return {waiting, name,
          fmt::format("the cores wait {{}} of their time for transfers, and the busiest {} is {} busy", part,
                      percent(busy))};
}

std::string name_worst(const Machine& machine, const Counters& counters, Cause computing, Cause waiting) {
  const CoreTime& time = counters.time;
  const double available = static_cast<double>(counters.cycles) * static_cast<double>(machine.cores());
  std::array<Cause, 6> causes{
      {std::move(computing),
       {time.pack, "packing", "it takes {} of core time, so each packed block is used too little"},
       {time.local_stall, "the local memory", "the cores stall on it for {} of their time"},
       std::move(waiting),
       {time.synchronisation, "synchronisation",
        "the start, forks, joins and DMA calls take {} of core time"},
       {available - time.total(), "too little parallel work", "the cores are idle {} of the time"}}};
  std::stable_sort(causes.begin(), causes.end(), [](const Cause& left, const Cause& right) {
    return left.core_cycles > right.core_cycles;
  });
  const Cause& worst = causes[0];
  const Cause& next = causes[1];
  const std::string close_behind =
      next.core_cycles > worst.core_cycles / 2
          ? fmt::format("; next, at {}, is {}", percent(next.core_cycles / available), next.name)
          : "";
  return fmt::format("Bound by {}: {}{}.", worst.name,
                     fmt::format(fmt::runtime(worst.evidence), percent(worst.core_cycles / available)),
                     close_behind);
}

constexpr std::string_view nothing_to_multiply = "There is nothing to multiply.";

}  // namespace

std::string name_bottleneck(const Machine& machine, const Dtype& dtype, const Plan& plan, const Shape& shape,
                            const Counters& counters, Index problems) {
  if (shape.multiply_adds() == 0) return std::string(nothing_to_multiply);
  const Blocking& block = plan.nest.block;
  const Shape tile{std::min({block.mr, block.mc, plan.step.m}), std::min({block.nr, block.nc, plan.step.n}),
                   std::min({block.kc, plan.step.k, shape.k})};
  const std::string_view limit = core_cost(TileWork{tile, true, {}, {}, {}}, machine, dtype).limit;
  const double of_peak = real(problems) * dtype.flops(shape) / machine.core.flops_per_cycle(dtype) /
                         counters.time.compute * real(machine.grid.nodes()) / machine.total_speed();
  return name_worst(machine, counters,
                    {counters.time.compute, fmt::format("the cores' {}", limit),
                     fmt::format("the {}x{} micro-kernel takes {{}} of core time, and runs at {} of peak",
                                 tile.m, tile.n, percent(of_peak))},
                    waiting_for_transfers(counters));
}

Bandwidth narrowest_on_the_way(const Machine& machine, bool from_dram) {
  const NetworkSpec& noc = machine.noc;
  const double link =
      noc.link_bytes_per_cycle * real(noc.packet_bytes) / real(noc.wire_bytes(noc.packet_bytes));
  const double nodes = real(machine.grid.nodes());
  const double local = machine.total_speed() * machine.local.bytes_per_cycle;
  if (!from_dram) return {"the local memories' bandwidth", local};
  // The DMA engine writes each byte into the local memory, and a core reads it.
  return std::min(
      {Bandwidth{"DRAM bandwidth", machine.dram.bytes_per_cycle},
       Bandwidth{"the bandwidth of DRAM's links to the network", real(machine.dram_ports()) * link},
       Bandwidth{"the bandwidth of the nodes' links to the network", nodes * link},
       Bandwidth{"the DMA engines' bandwidth", nodes * machine.dma.bytes_per_cycle},
       Bandwidth{"the local memories' bandwidth", local / 2}},
      [](const Bandwidth& left, const Bandwidth& right) {
        return left.bytes_per_cycle < right.bytes_per_cycle;
      });
}

std::string name_bottleneck(const Machine& machine, const Counters& counters, std::string_view core_limit,
                            const Bandwidth& bound, double bytes) {
  if (core_limit.empty()) return std::string(nothing_to_multiply);
  const double rate = bytes / real(counters.cycles);
  if (rate >= 0.7 * bound.bytes_per_cycle) {
    return fmt::format("Bound by {}: the run moves {:.3g} of the {:.3g} bytes a cycle that it allows, or {}.",
                       bound.name, rate, bound.bytes_per_cycle, percent(rate / bound.bytes_per_cycle));
  }
  return name_worst(
      machine, counters,
      {counters.time.compute, fmt::format("the cores' {}", core_limit), "the kernel takes {} of core time"},
      waiting_for_transfers(counters));
}

}  // namespace weft::sim
