#include "distribution/selection.hpp"

#include <cstring>

namespace weft {
namespace {

constexpr Index least_mean_stretch = 8;  // shorter ones are quicker entry by entry

/// Rows that are adjacent on both sides.
struct Stretch {
  Index from, to, count;
};

/// Empty if they would be short.
std::vector<Stretch> long_stretches(const Picks& from, const Picks& to) {
  if (from.list == nullptr && to.list == nullptr) return {{from.first, to.first, from.count}};
  std::vector<Stretch> all;
  for (Index at = 0; at < from.count; ++at) {
    if (at > 0 && from[at] == from[at - 1] + 1 && to[at] == to[at - 1] + 1) {
      ++all.back().count;
    } else {
      if (std::ssize(all) > 1 + at / least_mean_stretch) return {};
      all.push_back({from[at], to[at], 1});
    }
  }
  return all;
}

template <class T, class Column>
void for_each_column(const Selection<const T>& from, const Selection<T>& to, Column&& column) {
  for (Index col = 0; col < from.cols.count; ++col)
    column(from.matrix.at(0, from.cols[col]).get(), to.matrix.at(0, to.cols[col]).get());
}

/// `use` gets a function from a position to its offset.
template <class Use>
void with_offsets(const Picks& picks, Index stride, Use&& use) {
  if (picks.list != nullptr) return use([list = picks.list, stride](Index at) { return list[at] * stride; });
  use([first = picks.first, stride](Index at) { return (first + at) * stride; });
}

/// `combine(in, out, count)` lands adjacent entries.
template <class T, class Combine>
void land_with(const Selection<const T>& from, const Selection<T>& to, Combine combine) {
  const Index count = from.rows.count;
  if (from.matrix.row_stride == 1 && to.matrix.row_stride == 1 && count >= least_mean_stretch) {
    if (from.is_contiguous() && to.is_contiguous())
      return combine(from.matrix.at(from.rows.first, from.cols.first).get(),
                     to.matrix.at(to.rows.first, to.cols.first).get(), from.elements());
    if (const std::vector<Stretch> stretches = long_stretches(from.rows, to.rows); !stretches.empty()) {
      return for_each_column(from, to, [&](const T* source, T* target) {
        for (const Stretch& stretch : stretches)
          combine(source + stretch.from, target + stretch.to, stretch.count);
      });
    }
  }
  with_offsets(from.rows, from.matrix.row_stride, [&](auto in) {
    with_offsets(to.rows, to.matrix.row_stride, [&](auto out) {
      for_each_column(from, to, [&](const T* source, T* target) {
#pragma GCC unroll 4
        for (Index at = 0; at < count; ++at)
          combine(source + in(at), target + out(at), std::integral_constant<Index, 1>{});
      });
    });
  });
}

template <class T, class Sum>
void add_with(const Selection<const T>& from, const Selection<T>& to, Sum sum) {
  land_with(from, to, [sum](const T* in, T* out, auto count) {
#pragma omp simd
    for (Index at = 0; at < count; ++at) out[at] = sum(in[at], out[at]);
  });
}

}  // namespace

template <class T>
void land(const Selection<const std::type_identity_t<T>>& from, const Selection<T>& to, T keep) {
  if (from.elements() == 0) return;
  if (from.cols.count > 1 &&
      (from.rows.count == 1 || std::abs(from.matrix.row_stride) > std::abs(from.matrix.col_stride)))
    return land<T>(from.transposed(), to.transposed(), keep);
  if (keep == T{0})
    return land_with(from, to,
                     [](const T* in, T* out, auto count) { std::memcpy(out, in, count * sizeof(T)); });
  if (keep == T{1}) return add_with(from, to, [](T in, T out) { return out + in; });
  add_with(from, to, [keep](T in, T out) { return keep * out + in; });
}

#define WEFT_INSTANTIATE(T) template void land<T>(const Selection<const T>&, const Selection<T>&, T);
WEFT_FOR_EACH_COMPUTED(WEFT_INSTANTIATE)

}  // namespace weft
