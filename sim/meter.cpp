#include "sim/meter.hpp"

#include <cmath>
#include <utility>

#include "model/footprint.hpp"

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

/// A cache stalls the core at each miss. A core that prefetches, or a scratchpad's DMA, works ahead, so only
/// its excess shows.
template <class Work, class Accesses>
CoreCost Meter::charge_step(const Work& work, double CoreTime::*kind, Accesses&& accesses) {
  const CoreCost core = core_cost(work, machine_, dtype_);
  stall(core.cycles, kind);
  cost_.traffic.l1 += core.l1_bytes;
  effort_ += step_effort;
  const double before = cost_.traffic.local;
  const double stalled = cost_.time.local_stall;
  accesses();
  if (l1_) {
    if (machine_.core.prefetches)
      stall(-std::min(cost_.time.local_stall - stalled, core.cycles), &CoreTime::local_stall);
    return core;
  }
  const double transfer =
      real(machine_.local.latency_cycles) + (cost_.traffic.local - before) / machine_.local.bytes_per_cycle;
  stall(std::exchange(primed_, true) ? std::max(transfer - core.cycles, 0.0) : transfer,
        &CoreTime::local_stall);
  if (!local_) ++turnovers_;
  return core;
}

/// Of a kernel.
template <class Work, class Accesses>
void Meter::charge_call(const Work& work, Accesses&& accesses) {
  const double began = cost_.cycles;
  const CoreCost core = charge_step(work, &CoreTime::compute, accesses);
  if (core.cycles > longest_call_.cycles) longest_call_ = core;
  ++cost_.tile_calls;
  cost_.tile_cycles += cost_.cycles - began;
}

void Meter::charge(const TileWork& work) {
  charge_call(work, [&] {
    if (!l1_) return feed_scratchpad(work);
    for (Index k = 0; k < work.shape.k; ++k) {
      touch_l1(column(work.a, k), false);
      touch_l1(column(work.b, k), false);
    }
    touch(work.c, true);
  });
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

/// A cache sees the columns of a group a line at a time. A scratchpad keeps the rows' vectors throughout.
void Meter::charge(const SweepWork& work) {
  const bool by_cols = work.form != SweepForm::turned;
  const bool by_rows = work.form != SweepForm::plain;
  const auto touch_part = [&](const Region& region, Index col, Range rows, bool write) {
    touch_bytes({column(region, col).begin + rows.begin * dtype_.bytes(), rows.size * dtype_.bytes()}, write);
  };
  const auto touch_vectors = [&](Range rows) {
    if (by_rows) touch_part(work.by_row, 0, rows, false);
    if (by_cols && !l1_) touch_part(work.row_sums, 0, rows, false);
    if (by_cols) touch_part(work.row_sums, 0, rows, true);
  };
  const Index width = sweep_width(work.form, machine_, dtype_);
  const Index step = l1_ ? std::max<Index>(machine_.l1.line_bytes / dtype_.bytes(), 1) : work.a.rows;
  charge_call(work, [&] {
    for (Index first = 0; first < work.a.cols; first += width) {
      const Range cols = trip_at(first, width, work.a.cols);
      const Range stored = work.stairs.rows_in(cols, work.a.rows);
      if (by_cols) touch_part(work.by_col, 0, cols, false);
      for (Index row = stored.begin; row < stored.end(); row += step) {
        const Range rows = trip_at(row, step, stored.end());
        for (Index col = cols.begin; col < cols.end(); ++col) touch_part(work.a, col, rows, false);
        if (l1_) touch_vectors(rows);
      }
      if (by_rows) touch_part(work.col_sums, 0, cols, true);
    }
    if (!l1_) touch_vectors({0, work.a.rows});
  });
}

/// The segment's bytes count as one stream, which keeps pace with its values. Each read of x is followed.
void Meter::charge(const SegmentWork& work) {
  const Segment& segment = *work.segment;
  const Index x = column(work.x, 0).begin;
  charge_call(work, [&] {
    Index values = 0;
    Index streamed = 0;
    const auto stream_to = [&](Index end) {
      if (end > streamed) touch_bytes({work.matrix + streamed, end - streamed}, false);
      streamed = std::max(streamed, end);
    };
    const double pace = real(segment.bytes) / real(std::max<Index>(segment.words_at / dtype_.bytes(), 1));
    for_each_read(segment, dtype_.bytes(), [&](Index count, Range cols) {
      values += count;
      stream_to(std::min(round_up(std::llround(pace * real(values)), buffer_alignment), segment.bytes));
      touch_bytes({x + cols.begin * dtype_.bytes(), cols.size * dtype_.bytes()}, false);
    });
    stream_to(segment.bytes);
    if (work.reads_y && !l1_) touch(work.y, false);
    touch(work.y, true);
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
  for (Index col = 0; col < columns.cols; ++col) touch_bytes(column(columns, col), write);
}

void Meter::touch_bytes(Range bytes, bool write) { l1_ ? touch_l1(bytes, write) : touch_local(bytes, write); }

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
