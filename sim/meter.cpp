#include "sim/meter.hpp"

#include <utility>

namespace weft::sim {
namespace {

constexpr Index step_effort = 50;

template <class Visit>
void for_each_line(Range bytes, Index line_bytes, Visit&& visit) {
  for (Index line = bytes.begin & -line_bytes; line < bytes.end(); line += line_bytes) visit(line);
}

Region by_columns(const Region& region) {
  if (region.row_stride == 1) return region;
  return {region.buffer, region.offset, region.cols, region.rows, region.col_stride, region.row_stride};
}

}  // namespace

Meter::Meter(const Machine& machine, const Dtype& dtype, double dram_round_trip)
    : machine_(machine), dtype_(dtype), dram_round_trip_(dram_round_trip) {
  if (machine.l1.is_cache()) l1_.emplace(machine.l1);
  if (machine.local.is_cache()) local_.emplace(machine.local);
}

/// A cache stalls the core at each miss. A scratchpad's DMA works a step ahead, so only its excess shows.
template <class Work, class Accesses>
void Meter::charge_step(const Work& work, double CoreTime::*kind, Accesses&& accesses) {
  const CoreCost core = core_cost(work, machine_, dtype_);
  stall(core.cycles, kind);
  cost_.traffic.l1 += core.l1_bytes;
  effort_ += step_effort;
  const double before = cost_.traffic.local;
  accesses();
  if (l1_) return;
  const double transfer =
      real(machine_.local.latency_cycles) + (cost_.traffic.local - before) / machine_.local.bytes_per_cycle;
  stall(std::exchange(primed_, true) ? std::max(transfer - core.cycles, 0.0) : transfer,
        &CoreTime::local_stall);
  if (!local_) ++turnovers_;
}

void Meter::charge(const TileWork& work) {
  const double began = cost_.cycles;
  charge_step(work, &CoreTime::compute, [&] {
    if (!l1_) return feed_scratchpad(work);
    for (Index k = 0; k < work.shape.k; ++k) {
      touch_l1(column(work.a, k), false);
      touch_l1(column(work.b, k), false);
    }
    touch(work.c, true);
  });
  ++cost_.tile_calls;
  cost_.tile_cycles += cost_.cycles - began;
}

/// A micro-panel that the last call used is still there.
void Meter::feed_scratchpad(const TileWork& work) {
  if (work.a != resident_[0]) touch(work.a, false);
  if (work.b != resident_[1]) touch(work.b, false);
  resident_ = {work.a, work.b};
  if (work.reads_c) touch(work.c, false);
  touch(work.c, true);
}

void Meter::charge(const PackWork& work) {
  resident_ = {};
  charge_step(work, &CoreTime::pack, [&] {
    Region from = work.from;
    Region to = work.to;
    for (Index row = 0; row < work.from.rows; row += work.to.rows) {
      from.rows = to.rows = std::min(work.to.rows, work.from.rows - row);
      if (l1_) {
        for (Index k = 0; k < from.cols; ++k) {
          touch_l1(column(from, k), false);
          touch_l1(column(to, k), true);
        }
      } else {
        touch(from, false);
        touch(to, true);
      }
      from.offset += work.to.rows;
      to.offset += work.panel_stride;
    }
  });
}

void Meter::charge(const ScaleWork& work) {
  charge_step(work, &CoreTime::compute, [&] {
    touch(work.added, false);
    if (work.reads_c && !l1_) touch(work.c, false);
    touch(work.c, true);
  });
}

void Meter::flush_l1() {
  resident_ = {};
  primed_ = false;
  if (!l1_) return;
  const Index line_bytes = machine_.l1.line_bytes;
  l1_->flush([&](Index line) {
    touch_local({line, line_bytes}, true);
    stall(real(line_bytes) / machine_.local.bytes_per_cycle, &CoreTime::local_stall);
  });
}

void Meter::receive(Range bytes) {
  if (!local_) return;
  for_each_line(bytes, machine_.local.line_bytes, [&](Index line) {
    if (local_->access(line, true).written_back) cost_.traffic.dram += real(machine_.local.line_bytes);
  });
}

/// Its rows are adjacent.
Range Meter::column(const Region& region, Index col) const {
  return {region.buffer + (region.offset + col * region.col_stride) * dtype_.bytes(),
          region.rows * dtype_.bytes()};
}

void Meter::touch(const Region& region, bool write) {
  if (!l1_ && !local_) {
    cost_.traffic.local += real(region.elements() * dtype_.bytes());
    return;
  }
  const Region columns = by_columns(region);
  for (Index col = 0; col < columns.cols; ++col) {
    l1_ ? touch_l1(column(columns, col), write) : touch_local(column(columns, col), write);
  }
}

/// A write fetches its line too. A write-back costs the core only the transfer.
void Meter::touch_l1(Range bytes, bool write) {
  const Index line_bytes = machine_.l1.line_bytes;
  for_each_line(bytes, line_bytes, [&](Index line) {
    ++effort_;
    const LruCache::Outcome outcome = l1_->access(line, write);
    if (!outcome.missed) return;
    if (outcome.written_back) touch_local({*outcome.written_back, line_bytes}, true);
    touch_local({line, line_bytes}, false);
    const double transfers =
        real((outcome.written_back ? 2 : 1) * line_bytes) / machine_.local.bytes_per_cycle;
    stall(real(machine_.local.latency_cycles) + transfers, &CoreTime::local_stall);
    if (!local_) turnovers_ += real(line_bytes) / real(machine_.l1.bytes);
  });
}

void Meter::touch_local(Range bytes, bool write) {
  cost_.traffic.local += real(bytes.size);
  if (!local_) return;
  const Index line_bytes = machine_.local.line_bytes;
  for_each_line(bytes, line_bytes, [&](Index line) {
    ++effort_;
    const LruCache::Outcome outcome = local_->access(line, write);
    if (!outcome.missed) return;
    cost_.traffic.dram += real((outcome.written_back ? 2 : 1) * line_bytes);
    stall(dram_round_trip_, &CoreTime::dram_stall);
    turnovers_ += real(line_bytes) / real(machine_.local.bytes);
  });
}

void Meter::stall(double cycles, double CoreTime::*kind) {
  cost_.cycles += cycles;
  cost_.time.*kind += cycles;
}

}  // namespace weft::sim
