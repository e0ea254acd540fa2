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
  const ThreadLease lease(building_cycles * real(matrix.entries()), threads);
  const Index step = ceil_div(std::ssize(segments_), lease.threads());
  memory_.resize(static_cast<std::size_t>(lease.threads()));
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

/// The padding is not known in advance. So it takes pages for what the rest should need, and more if they run
/// out.
template <class T>
void Segmented<T>::build(const Csr<T>& matrix, const SparseForm& form, std::span<PlacedSegment> run,
                         std::vector<Pages>& memory) {
  SegmentBuilder<T> builder;
  std::span<std::byte> room;
  for (PlacedSegment& segment : run) {
    const Index bytes = builder.build(matrix, segment.rows, form).bytes;
    if (bytes > std::ssize(room)) {
      const Index weight_left =
          matrix.weight_before(run.back().rows.end()) - matrix.weight_before(segment.rows.end());
      room = memory.emplace_back(bytes + weight_left * (bytes_of<T> + 4)).bytes();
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
  if (x.row_stride != 1) {
    const auto adjacent =
        View<T>::column_major({reinterpret_cast<T*>(thread_scratch(x.rows * bytes_of<T>).data())}, x.rows, 1);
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
