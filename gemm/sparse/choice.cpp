#include "gemm/sparse/choice.hpp"

#include <cmath>

#include "model/error.hpp"

namespace weft {
namespace {

// Rough costs in cycles, on a core with 256-bit vectors. Only their ratios matter.
constexpr double gather_cycles = 0.95;  // for an entry of x that is loaded by itself
constexpr double vector_cycles = 1.1;   // for a vector of values
constexpr double strip_cycles = 6;      // to start and end a strip
constexpr Index vector_bytes = 32;
constexpr double cached_bytes = 16e6;

constexpr double long_rows = 96;  // slices gain nothing on them

template <class T>
void measure_rows(const Csr<T>& matrix, SparseAttributes& found) {
  if (matrix.rows == 0) return;
  double squares = 0;
  matrix.starts.visit([&](const auto* starts) {
    Index longest = 0;
    for (Index row = 0; row < matrix.rows; ++row) {
      if (starts[row] < 0 || starts[row + 1] < starts[row]) {
        throw InputError(
            "weft::SparseMatrix: row {} starts at {} and ends at {}; give rows + 1 starts, which rise from 0",
            row, starts[row], starts[row + 1]);
      }
      const Index length = starts[row + 1] - starts[row];
      longest = std::max(longest, length);
      squares += real(length) * real(length);
    }
    found.longest_row = longest;
  });
  found.entries = matrix.entries();
  found.mean_row = real(found.entries) / real(matrix.rows);
  found.row_deviation =
      std::sqrt(std::max(squares / real(matrix.rows) - found.mean_row * found.mean_row, 0.0));
}

/// Builds a few strips of each form, at rows that are spread evenly over the entries.
template <class T>
class Sample {
 public:
  Sample(const Csr<T>& matrix, const SparseAttributes& known) : matrix_(matrix) {
    const Index count = std::clamp<Index>(matrix.rows / 400, 5, 48);
    for (Index at = 0; known.entries > 0 && at < count; ++at) {
      // The offsets vary, so that the sample does not beat in time with a grid.
      const double share = (real(at) + std::fmod(0.3 + 0.618 * real(at), 1)) / real(count);
      rows_.push_back(std::min(
          matrix.row_after(std::llround(share * real(matrix.weight_before(matrix.rows)))), matrix.rows - 1));
    }
    most_entries_ = std::max<Index>(known.entries / 16, 4096);
  }

  void measure_slices(SparseAttributes& found) {
    Index on_diagonals = 0;
    const Index entries = for_each_strip({SparseFormat::sliced_ellpack, 0, true}, [&](const Segment& strip) {
      on_diagonals += builder_.entries_on_diagonals();
      const SortedRows<T>& rows = builder_.rows();
      for (Index row = 0; row < strip.rows.size; ++row) {
        if (rows.length(row) == 0) continue;
        const Index diagonal = strip.rows.begin + row;
        found.bandwidth = std::max({found.bandwidth, diagonal - rows.columns()[rows.start(row)],
                                    rows.columns()[rows.start(row + 1) - 1] - diagonal});
      }
    });
    found.diagonal_share = real(on_diagonals) / real(std::max<Index>(entries, 1));
  }

  double fill_of_blocks(int side) {
    Index places = 0;
    const Index entries = for_each_strip({SparseFormat::block_csr, side}, [&](const Segment& strip) {
      places += (strip.side > 0 ? strip.blocked.steps : std::min<Index>(strip.plain.steps, 1)) * side * side;
    });
    return entries > 0 ? real(entries) / real(places) : 1.0 / (side * side);
  }

 private:
  /// Returns their entries. It stops early among very long rows.
  template <class Visit>
  Index for_each_strip(const SparseForm& form, Visit visit) {
    const Index unit = form.unit(bytes_of<T>);
    Index entries = 0;
    for (const Index row : rows_) {
      const Range rows = trip_at(row - row % unit, unit, matrix_.rows);
      if (matrix_.starts[rows.end()] - matrix_.starts[rows.begin] > most_entries_ && entries > 0) continue;
      visit(builder_.build(matrix_, rows, form));
      entries += builder_.rows().start(rows.size);
      if (entries > most_entries_) break;
    }
    return entries;
  }

  const Csr<T>& matrix_;
  std::vector<Index> rows_;
  Index most_entries_;
  SegmentBuilder<T> builder_;
};

/// What a form costs for each entry: its instructions, its bytes, and its misses in x.
class Costs {
 public:
  Costs(const SparseAttributes& matrix, const Dtype& dtype)
      : matrix_(matrix),
        bytes_(real(dtype.bytes())),
        parts_(real(dtype.parts)),
        byte_cycles_(real(matrix.entries) * bytes_ > cached_bytes ? 1.0 / 6 : 1.0 / 40) {
    const double band_bytes = real(std::min(2 * matrix.bandwidth, matrix.cols)) * bytes_;
    miss_cycles_ = band_bytes > 4e6 ? 3 : band_bytes > 4e5 ? 1 : band_bytes > 4e4 ? 0.2 : 0;
  }

  double of_slices() const {
    const double code_bytes = std::min(2 * matrix_.bandwidth, matrix_.cols) > 1 << 16 ? 4 : 2;
    const double gathered =
        gather_cycles * parts_ + miss_cycles_ + (bytes_ + code_bytes) * byte_cycles_ + 1.5 / mean_row();
    const double diagonal =
        1.3 * vector_cycles * parts_ * bytes_ / vector_bytes + 1.05 * bytes_ * byte_cycles_;
    return std::lerp(gathered, diagonal, matrix_.diagonal_share);
  }

  double of_blocks(int side, double fill) const {
    const double vectors = side * std::ceil(side * bytes_ / vector_bytes);
    const double block = vectors * vector_cycles * parts_ * (fill < 1 ? 1.2 : 1) + 1 + miss_cycles_ +
                         (side * side * bytes_ + 4) * byte_cycles_;
    return block / (side * side * fill) + strip_cycles / (side * mean_row());
  }

 private:
  double mean_row() const { return std::max(matrix_.mean_row, 1.0); }

  const SparseAttributes& matrix_;
  double bytes_;
  double parts_;
  double byte_cycles_;
  double miss_cycles_;
};

std::string percent(double share) { return fmt::format("{}%", std::lround(100 * share)); }

void apply_rule(SparseChoice& choice, const Costs& costs) {
  const SparseAttributes& matrix = choice.attributes;
  const auto decide = [&](SparseFormat format, std::string reason) {
    choice.format = format;
    choice.reason = std::move(reason);
  };
  if (matrix.entries == 0) return decide(SparseFormat::csr, "it has no entries");
  if (costs.of_blocks(matrix.block, matrix.block_fill) < costs.of_slices()) {
    return decide(
        SparseFormat::block_csr,
        fmt::format("its {0}x{0} blocks are {1} full, so one index and one run of x serve many entries",
                    matrix.block, percent(matrix.block_fill)));
  }
  if (matrix.diagonal_share >= 0.25) {
    return decide(
        SparseFormat::sliced_ellpack,
        fmt::format("{} of its entries lie on diagonals, where a slice needs one index and reads x in order",
                    percent(matrix.diagonal_share)));
  }
  if (matrix.mean_row >= long_rows && matrix.row_deviation < matrix.mean_row / 2)
    return decide(
        SparseFormat::csr,
        fmt::format(
            "its rows have {} entries on average, enough to fill vectors, and it has no blocks worth storing",
            std::lround(matrix.mean_row)));
  decide(SparseFormat::sliced_ellpack,
         fmt::format("its rows are {}, so vectors fill better across rows of like length, and it has no "
                     "blocks worth storing",
                     matrix.row_deviation > matrix.mean_row ? "very uneven" : "short"));
}

}  // namespace

template <class T>
SparseChoice choose_form(const Csr<T>& matrix, SparseFormat format, int side) {
  SparseChoice choice;
  SparseAttributes& found = choice.attributes = {matrix.rows, matrix.cols};
  measure_rows(matrix, found);
  Sample<T> sample(matrix, found);
  sample.measure_slices(found);
  const Costs costs(found, dtype_of<T>);
  double least = std::numeric_limits<double>::infinity();
  for (const int candidate : block_sides) {
    if (side != 0 && candidate != side) continue;
    const double fill = sample.fill_of_blocks(candidate);
    if (const double cost = costs.of_blocks(candidate, fill); cost < least) {
      least = cost;
      found.block = candidate;
      found.block_fill = fill;
    }
  }
  choice.format = format;
  choice.reason = "it was asked for";
  if (format == SparseFormat::automatic) apply_rule(choice, costs);
  choice.block = choice.format == SparseFormat::block_csr ? found.block : 0;
  choice.form = {choice.format, choice.block, found.diagonal_share >= 0.1};
  return choice;
}

#define WEFT_INSTANTIATE(T) template SparseChoice choose_form(const Csr<T>&, SparseFormat, int);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
