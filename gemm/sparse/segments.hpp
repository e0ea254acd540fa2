// The loop of the sparse product, for every kind of node.
#pragma once

#include <optional>
#include <span>

#include "gemm/node.hpp"
#include "gemm/sparse/sparse_kernel.hpp"
#include "gemm/vector/finish.hpp"

namespace weft {

/// A segment, among others that follow one another.
struct PlacedSegment : Segment {
  Index bytes_before = 0;
  Index weight_before = 0;
  Index weight = 0;
};

/// y ← alpha·a·x + beta·y, on the segments' rows. x and y are indexed as in the whole matrix.
template <class T>
struct SparseProduct {
  T alpha;
  std::span<const PlacedSegment> a;
  Address<const T> x;
  T beta;
  View<T> y;
  std::optional<Address<const T>> copy{};  ///< of the segments' bytes, if the node has one

  /// Each core takes a run of segments, of about equally many entries.
  template <Team N>
  void run(N node) const {
    if (a.empty()) return;
    const Index runs = std::min(node.cores(), std::ssize(a));
    const Index total = a.back().weight_before + a.back().weight - a.front().weight_before;
    const auto start_of = [&](Index run) {
      return std::ranges::partition_point(a, [&](const PlacedSegment& one) {
        return one.weight_before + one.weight / 2 - a.front().weight_before < total * run / runs;
      });
    };
    node.loop(runs, 1, true, [&](N core, Range run) {
      for (const PlacedSegment& segment : std::span(start_of(run.begin), start_of(run.end())))
        multiply(core, segment);
    });
  }

 private:
  template <Team N>
  void multiply(N core, const PlacedSegment& segment) const {
    const Index offset = segment.bytes_before - a.front().bytes_before;
    const auto columns = View<const T>::column_major(x + segment.cols.begin, segment.cols.size, 1);
    const View<T> rows = y.block(segment.rows, {0, 1});
    core.perform(SegmentWork{&segment, copy ? copy->buffer + offset : 0, columns.region(), rows.region(),
                             beta != T{0}},
                 [&] {
                   alignas(64) std::array<std::byte, (max_segment_rows + 16) * sizeof(T)> room;
                   T* const sums = reinterpret_cast<T*>(room.data());
                   const std::byte* const data =
                       copy ? reinterpret_cast<const std::byte*>(copy->get()) + offset : segment.data;
                   for_host<SparseKernel<T>>().multiply(
                       segment, data, columns.rows > 0 ? columns.origin.get() : nullptr, sums);
                   finish(for_host<SweepKernel<T>>(), alpha, sums, false, beta, rows);
                 });
  }
};

/// Gives each its place after the one before.
inline void line_up(std::span<PlacedSegment> segments) {
  for (std::size_t at = 1; at < segments.size(); ++at) {
    segments[at].bytes_before = segments[at - 1].bytes_before + segments[at - 1].bytes;
    segments[at].weight_before = segments[at - 1].weight_before + segments[at - 1].weight;
  }
}

}  // namespace weft
