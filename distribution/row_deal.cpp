#include "distribution/row_deal.hpp"

#include <map>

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

/// By their first columns. Only those with entries are made, but there is one at least, to apply beta.
template <class T>
std::map<Index, CsrMatrix<T>> split_columns(const CsrMatrix<T>& matrix, Range rows, Index width) {
  const std::span columns(matrix.columns.data() + matrix.starts[rows.begin],
                          matrix.columns.data() + matrix.starts[rows.end()]);
  const Index least = columns.empty() ? 0 : std::ranges::min(columns);
  std::map<Index, CsrMatrix<T>> panels{{least, {}}};
  for (Index row = 0; row < rows.size; ++row) {
    for (Index at = matrix.starts[rows.begin + row]; at < matrix.starts[rows.begin + row + 1]; ++at) {
      const Index col = (matrix.columns[at] - least) % width;
      CsrMatrix<T>& panel = panels[matrix.columns[at] - col];
      panel.starts.resize(static_cast<std::size_t>(row + 1), std::ssize(panel.values));
      panel.columns.push_back(static_cast<std::int32_t>(col));
      panel.values.push_back(matrix.values[at]);
      panel.cols = std::max(panel.cols, col + 1);
    }
  }
  for (auto& [first, panel] : panels)
    panel.starts.resize(static_cast<std::size_t>(rows.size + 1), std::ssize(panel.values));
  return panels;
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
      for (const auto& [first, entries] : split_columns(matrix, block.rows, limits.cols)) {
        block.panels.push_back({{first, entries.cols}, {entries.view(), form, limits.weight, 1}, {}});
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
