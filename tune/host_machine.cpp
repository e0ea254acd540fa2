#include "tune/host_machine.hpp"

#include <chrono>
#include <cmath>
#include <functional>

#include "gemm/gemm.hpp"
#include "gemm/host.hpp"
#include "gemm/pages.hpp"

namespace weft::tune {
namespace {

constexpr double unlimited = 1e6;  // bytes a cycle

/// Does some work, and returns how much.
using Probe = std::function<double()>;

/// The rate of each, in a second. They take turns, so that a neighbour's busy spell spoils only some of each
/// one's samples, and one of the better samples counts.
template <std::size_t Count>
std::array<double, Count> rates_of(const std::array<Probe, Count>& probes) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t rounds = 80;
  std::array<std::array<double, rounds>, Count> samples{};
  for (std::size_t turn = 0; turn < rounds * Count; ++turn) {
    const auto began = Clock::now();
    double done = 0;
    while (Clock::now() - began < std::chrono::milliseconds(5)) done += probes[turn % Count]();
    samples[turn % Count][turn / Count] = done / std::chrono::duration<double>(Clock::now() - began).count();
  }
  std::array<double, Count> rates{};
  for (std::size_t probe = 0; probe < Count; ++probe) {
    std::sort(samples[probe].begin(), samples[probe].end());
    rates[probe] = samples[probe][rounds * 2 / 3];
  }
  return rates;
}

/// A chain of additions takes one cycle for each.
double count_cycles() {
  constexpr int additions = 1 << 16;
  std::uint64_t sum = 1;
#pragma GCC unroll 8
  for (int step = 0; step < additions; ++step) {
    sum += sum;
    asm volatile("" : "+r"(sum));
  }
  return additions;
}

/// Counts the steps of k of a tile whose micro-panels of A walk through `bytes` of memory.
Probe tile_steps(const Kernel<float>& kernel, const TileShape& tile, Index bytes) {
  const Index depth = host_caches().l1.bytes / 2 / ((tile.mr + tile.nr) * bytes_of<float>);
  const Index panel = tile.mr * depth;
  const Index panels = std::max<Index>(bytes / bytes_of<float> / panel, 1);
  const Index elements = panel * panels + tile.nr * (depth + tile.mr);
  const auto memory = std::make_shared<const Pages>(elements * bytes_of<float>);
  // A CPU draws less power, and may clock higher, on constant values.
  for (Index index = 0; index < elements; ++index)
    memory->as<float>()[index] = static_cast<float>(index * 7919 % 2001 - 1000) / 1001;
  return [=, run = kernel.broadcast.function(tile.mr, tile.nr), next = Index{0}]() mutable {
    constexpr int calls = 64;
    const TileArgs<float> args{depth, tile.mr, 1, tile.nr, 1, tile.mr, 1, 0, false, false, nullptr};
    auto* const a = memory->as<float>();
    float* const c = a + panel * panels;
    for (int call = 0; call < calls; ++call, next = next + 1 == panels ? 0 : next + 1)
      run(args, a + next * panel, c + tile.mr * tile.nr, c, tile.mr, tile.nr);
    return real(calls * depth);
  };
}

}  // namespace

Machine measure_host() {
  const Kernel<float>& kernel = host_kernel<float>();
  const HostCaches& caches = host_caches();
  const TileShape best = kernel.broadcast.best;
  const Index accumulators = best.mr / kernel.lanes * best.nr;
  const auto [integer_clock, full_steps, chained_steps, l2_steps, last_steps, memory_steps] =
      rates_of<6>({count_cycles, tile_steps(kernel, best, 0), tile_steps(kernel, {kernel.lanes, 1}, 0),
                   tile_steps(kernel, {best.mr, 1}, caches.l2.bytes / 2),
                   tile_steps(kernel, {best.mr, 1}, caches.last.bytes / 2),
                   tile_steps(kernel, {best.mr, 1}, std::min<Index>(4 * caches.last.bytes, 512 << 20))});
  const double fmas = full_steps * real(accumulators);
  const Index units = std::max<Index>(std::llround(fmas / integer_clock), 1);
  const double clock = fmas / real(units);  // under vector work
  const auto bytes_per_cycle = [&](double steps) {
    return std::round(100 * steps * real(best.mr * bytes_of<float>) / clock) / 100;
  };
  const Index vector_bytes = kernel.lanes * bytes_of<float>;

  Machine machine;
  machine.name = "host";
  machine.clock_mhz = std::round(clock / 1e6);
  machine.cores_per_node = 1;
  machine.core = {.vector_bytes = vector_bytes,
                  .fma_units = units,
                  .fma_latency_cycles = std::clamp<Index>(std::llround(integer_clock / chained_steps), 1, 64),
                  .issue_width = 4,
                  .load_ports = 2,
                  .registers = accumulators > 16 ? 32 : 16,
                  .splits_tiles = true,
                  .prefetches = true};
  machine.orchestrator = {.launch_cycles = 1500, .join_cycles = 1500};
  // Prefetching hides the host's L1 and the latencies, so l1 stands for L2, and local for all that is behind
  // it. The loops read their operands where they lie, so nothing limits the transfers into that.
  machine.l1 = {caches.l2, MemoryKind::cache, 5, bytes_per_cycle(l2_steps)};
  machine.local = {{Index{64} << 30, caches.last.ways, caches.last.line_bytes},
                   MemoryKind::scratchpad,
                   1,
                   bytes_per_cycle(last_steps)};
  machine.dma = {1, 1, unlimited};
  machine.noc = {Topology::mesh, unlimited, 1, 1 << 20, 1, 1, false};
  machine.dram = {Index{1} << 40, 1, 300, bytes_per_cycle(memory_steps), {}};
  machine.energy = {2, 1, 6, 2, 160, 1000};
  return machine;
}

std::span<const std::string_view> measured_keys() {
  static constexpr std::array<std::string_view, 6> keys{
      "clock_mhz",          "core.fma_units",        "core.fma_latency_cycles",
      "l1.bytes_per_cycle", "local.bytes_per_cycle", "dram.bytes_per_cycle"};
  return keys;
}

std::span<const std::string_view> reported_keys() {
  static constexpr std::array<std::string_view, 8> keys{
      "core.vector_bytes", "core.registers", "core.splits_tiles", "l1.size",
      "l1.ways",           "l1.line_bytes",  "local.ways",        "local.line_bytes"};
  return keys;
}

}  // namespace weft::tune
