#include "gemm/sparse/sparse_matrix.hpp"

#include <exception>

#include "gemm/five_loops.hpp"
#include "gemm/native_node.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

constexpr double building_cycles = 6;  // for an entry

/// Enough segments to share out evenly, each long enough to sort into slices and short enough to build in L2.
Index segment_weight(const SparseAttributes& matrix) {
  return std::clamp<Index>(matrix.entries / 16, 2048, 24576);
}

template <class T>
Index likely_bytes(const Csr<T>& matrix, Range rows) {
  const Index entries = matrix.starts[rows.end()] - matrix.starts[rows.begin];
  return round_up(entries * (bytes_of<T> + 4) + std::min(rows.size, entries) * 2 * bytes_of<T>,
                  buffer_alignment);
}

}  // namespace

template <class T>
Segmented<T>::Segmented(const Csr<T>& matrix, const SparseForm& form, Index weight,
                        std::optional<Index> threads) {
  for (const Range rows : cut_into_segments(matrix, form, weight)) {
    PlacedSegment& segment = segments_.emplace_back();
    segment.rows = rows;
    segment.weight = matrix.weight_before(rows.end()) - matrix.weight_before(rows.begin);
  }
  if (segments_.empty()) return;
  ThreadLease lease(building_cycles * real(matrix.entries()), threads);
  lease.ignore_stalls();
  const Index step = ceil_div(std::ssize(segments_), lease.threads());
  memory_.resize(static_cast<std::size_t>(lease.threads()));
  shared_ = Pages(likely_bytes(matrix, {0, matrix.rows}));
  std::vector<std::exception_ptr> errors(memory_.size());  // none may leave a thread
  NativeNode({}, lease.threads())
      .loop(std::ssize(segments_), step, true, [&](NativeNode /*core*/, Range run) {
        try {
          build(matrix, form, std::span(segments_).subspan(run.begin, run.size), memory_[run.begin / step]);
        } catch (const std::exception&) {
          errors[run.begin / step] = std::current_exception();
        }
      });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  line_up(segments_);
}

/// The padding is not known in advance, so a run takes pages of its own if its share runs out.
template <class T>
void Segmented<T>::build(const Csr<T>& matrix, const SparseForm& form, std::span<PlacedSegment> run,
                         std::vector<Pages>& memory) {
  SegmentBuilder<T> builder;
  const Index first = run.front().rows.begin;
  const Index before = likely_bytes(matrix, {0, first});
  std::span<std::byte> room =
      shared_.bytes().subspan(before, likely_bytes(matrix, {0, run.back().rows.end()}) - before);
  for (PlacedSegment& segment : run) {
    const Index bytes = builder.build(matrix, segment.rows, form).bytes;
    if (bytes > std::ssize(room)) {
      room = memory
                 .emplace_back(bytes + likely_bytes(matrix, {segment.rows.end(),
                                                             run.back().rows.end() - segment.rows.end()}))
                 .bytes();
    }
    static_cast<Segment&>(segment) = builder.placed_at(room.data());
    room = room.subspan(static_cast<std::size_t>(bytes));
  }
}

template <class T>
Analysed<T>::Analysed(const Csr<T>& matrix, SparseFormat asked, int side, std::optional<Index> threads)
    : SparseChoice(choose_form(matrix, asked, side)),
      matrix_(matrix, form, segment_weight(attributes), threads) {
  bytes = matrix_.bytes();
}

template <class T>
double Analysed<T>::cycles() const {
  return real(bytes) / 10 + real(attributes.rows);
}

template <class T>
void Analysed<T>::multiply(T alpha, View<const T> x, T beta, const View<T>& y,
                           std::optional<Index> threads) const {
  if (alpha == T{0} || attributes.entries == 0) return scale(NativeNode({}, 1), beta, y);
  Pages room;
  if (x.row_stride != 1) {
    room = Pages(x.rows * bytes_of<T>);
    const auto adjacent = View<T>::column_major({room.as<T>()}, x.rows, 1);
    copy(x, adjacent);
    x = adjacent;
  }
  const ThreadLease lease(cycles(), threads);
  SparseProduct<T>{alpha, matrix_.segments(), x.origin, beta, y}.run(NativeNode({}, lease.threads()));
}

#define WEFT_INSTANTIATE(T)    \
  template class Segmented<T>; \
  template class Analysed<T>;
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
