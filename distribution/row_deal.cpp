#include "distribution/row_deal.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

namespace weft {
namespace {

constexpr Index tiles_wanted = 12;  // of a node's share, so that most of it is multiplied while more travels
constexpr Index least_weight = 128;

struct Limits {
  Index rows;
  Index cols;
  Index weight;  ///< of a segment
  Index tile_bytes;
};

template <class T>
struct Part {
  std::vector<Range> runs;
  CsrMatrix<T> entries;
};

/// Shares out the lines of x that these rows meet, up to `width` columns at a time. There is one part at
/// least, to apply beta.
template <class T>
std::vector<Part<T>> split_columns(const CsrMatrix<T>& matrix, Range rows, Index width) {
  const Index line = std::min(buffer_alignment / bytes_of<T>, width);
  std::vector<std::int32_t> lines(matrix.columns.begin() + matrix.starts[rows.begin],
                                  matrix.columns.begin() + matrix.starts[rows.end()]);
  for (std::int32_t& col : lines) col = static_cast<std::int32_t>(col / line);
  std::ranges::sort(lines);
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  const Index lines_each = width / line;
  std::vector<Part<T>> parts(
      static_cast<std::size_t>(std::max<Index>(ceil_div(std::ssize(lines), lines_each), 1)));
  for (Index at = 0; at < std::ssize(lines); ++at) {
    auto& [runs, entries] = parts[at / lines_each];
    const Range cols = trip_at(lines[at] * line, line, matrix.cols);
    if (runs.empty() || runs.back().end() < cols.begin) runs.push_back({cols.begin, 0});
    runs.back().size += cols.size;
    entries.cols += cols.size;
  }
  const auto start_row = [](CsrMatrix<T>& entries, Index row) {
    entries.starts.resize(static_cast<std::size_t>(row + 1), std::ssize(entries.values));
  };
  for (Index row = 0; row < rows.size; ++row) {
    for (Index at = matrix.starts[rows.begin + row]; at < matrix.starts[rows.begin + row + 1]; ++at) {
      const Index place = std::ranges::lower_bound(lines, matrix.columns[at] / line) - lines.begin();
      CsrMatrix<T>& entries = parts[place / lines_each].entries;
      start_row(entries, row);
      entries.columns.push_back(
          static_cast<std::int32_t>(place % lines_each * line + matrix.columns[at] % line));
      entries.values.push_back(matrix.values[at]);
    }
  }
  for (Part<T>& part : parts) start_row(part.entries, rows.size);
  return parts;
}

/// A segment for each core, or as many as fit.
std::vector<Range> tiles_of(std::span<const PlacedSegment> segments, Index cores, Index room,
                            Index& largest) {
  std::vector<Range> tiles;
  Index bytes = 0;
  for (Index at = 0; at < std::ssize(segments); ++at) {
    if (tiles.empty() || tiles.back().size == cores || bytes + segments[at].bytes > room) {
      tiles.push_back({at, 0});
      bytes = 0;
    }
    ++tiles.back().size;
    bytes += segments[at].bytes;
    largest = std::max(largest, bytes);
  }
  return tiles;
}

template <class T>
RowDeal<T> deal_within(const Machine& machine, const CsrMatrix<T>& matrix, const SparseForm& form,
                       const Limits& limits) {
  const Csr<T> whole = matrix.view();
  const Index unit = form.unit(bytes_of<T>);
  RowDeal<T> deal;
  double speed_before = 0;
  for (Index node = 0, row = 0; node < machine.grid.nodes(); ++node) {
    speed_before += machine.speed_of(node);
    const Index weight =
        std::llround(real(whole.weight_before(whole.rows)) * speed_before / machine.total_speed());
    const Index end = node + 1 == machine.grid.nodes()
                          ? whole.rows
                          : std::min(round_up(whole.row_after(weight), unit), whole.rows);
    auto& blocks = deal.by_node.emplace_back();
    for (; row < end; row = blocks.back().rows.end()) {
      auto& block = blocks.emplace_back();
      block.rows = trip_at(row, whole_units(limits.rows, unit), end);
      deal.most_rows = std::max(deal.most_rows, block.rows.size);
      for (const auto& [runs, entries] : split_columns(matrix, block.rows, limits.cols)) {
        block.panels.push_back({runs, entries.cols, {entries.view(), form, limits.weight, 1}, {}});
        auto& panel = block.panels.back();
        panel.tiles =
            tiles_of(panel.matrix.segments(), machine.cores_per_node, limits.tile_bytes, deal.tile_bytes);
        deal.most_cols = std::max(deal.most_cols, entries.cols);
        deal.matrix_bytes += panel.matrix.bytes();
      }
    }
  }
  return deal;
}

}  // namespace

template <class T>
RowDeal<T> deal_rows(const Machine& machine, const CsrMatrix<T>& matrix, const SparseForm& form) {
  const Index quarter = machine.local.bytes / 4;
  const Index share = matrix.view().weight_before(matrix.rows()) / machine.cores() / tiles_wanted;
  Limits limits{
      quarter / bytes_of<T>, std::max<Index>(quarter / bytes_of<T>, 1),
      std::min(std::max(share, least_weight), quarter / machine.cores_per_node / (bytes_of<T> + 4) + 1),
      quarter};
  // One strip of long rows may overflow a tile. Narrower panels shorten it.
  for (;; limits.cols /= 2, limits.weight = limits.weight / 2 + 1) {
    RowDeal<T> deal = deal_within(machine, matrix, form, limits);
    const Index bytes = deal.matrix_bytes + (matrix.rows() + matrix.cols) * bytes_of<T>;
    if (bytes > machine.dram.bytes) {
      throw InputError("the matrix and its vectors take {}, but dram.size is {}; raise dram.size with --set",
                       format_bytes(real(bytes)), format_bytes(real(machine.dram.bytes)));
    }
    if (deal.buffer_bytes() <= machine.local.bytes) return deal;
    if (limits.cols == 1) {
      throw InputError("a node needs at least {}, but local.size is {}; raise local.size with --set",
                       format_bytes(real(deal.buffer_bytes())), format_bytes(real(machine.local.bytes)));
    }
  }
}

#define WEFT_INSTANTIATE(T) \
  template RowDeal<T> deal_rows(const Machine&, const CsrMatrix<T>&, const SparseForm&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
