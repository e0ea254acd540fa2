#include "distribution/selection.hpp"

namespace weft {
namespace {

/// Entries that are adjacent on both sides move so many at a time.
constexpr Index chunk = 8;

template <bool Listed>
Index pick(const Picks& picks, Index position) {
  return Listed ? picks.list[position] : picks.first + position;
}

template <bool FromListed, bool ToListed, class T, class Combine>
void land_columns(const Selection<const T> from, const Selection<T> to, Combine combine) {
  const Index count = from.rows.count;
  const Index from_stride = from.matrix.row_stride;
  const Index to_stride = to.matrix.row_stride;
  const auto adjacent = [&](Index at) {
    return pick<FromListed>(from.rows, at + chunk - 1) - pick<FromListed>(from.rows, at) == chunk - 1 &&
           pick<ToListed>(to.rows, at + chunk - 1) - pick<ToListed>(to.rows, at) == chunk - 1;
  };
  for (Index col = 0; col < from.cols.count; ++col) {
    const T* const source = from.matrix.at(0, from.cols[col]).get();
    T* const target = to.matrix.at(0, to.cols[col]).get();
    const auto one = [&](Index at) {
      combine(source[pick<FromListed>(from.rows, at) * from_stride],
              target[pick<ToListed>(to.rows, at) * to_stride]);
    };
    Index at = 0;
    for (; at + chunk <= count; at += chunk) {
      if (from_stride == 1 && to_stride == 1 && adjacent(at)) {
        const T* const in = source + pick<FromListed>(from.rows, at);
        T* const out = target + pick<ToListed>(to.rows, at);
#pragma omp simd
        for (Index i = 0; i < chunk; ++i) combine(in[i], out[i]);
      } else {
#pragma GCC unroll 8
        for (Index i = 0; i < chunk; ++i) one(at + i);
      }
    }
    for (; at < count; ++at) one(at);
  }
}

template <class T, class Combine>
void land_with(const Selection<const T>& from, const Selection<T>& to, Combine combine) {
  if (from.rows.list != nullptr) {
    to.rows.list != nullptr ? land_columns<true, true>(from, to, combine)
                            : land_columns<true, false>(from, to, combine);
  } else {
    to.rows.list != nullptr ? land_columns<false, true>(from, to, combine)
                            : land_columns<false, false>(from, to, combine);
  }
}

}  // namespace

template <class T>
void land(const Selection<const std::type_identity_t<T>>& from, const Selection<T>& to, T keep) {
  if (from.elements() == 0) return;
  if (from.cols.count > 1 &&
      (from.rows.count == 1 || std::abs(from.matrix.row_stride) > std::abs(from.matrix.col_stride)))
    return land<T>(from.transposed(), to.transposed(), keep);
  if (keep == T{0}) return land_with(from, to, [](const T& in, T& out) { out = in; });
  if (keep == T{1}) return land_with(from, to, [](const T& in, T& out) { out += in; });
  land_with(from, to, [keep](const T& in, T& out) { out = keep * out + in; });
}

#define WEFT_INSTANTIATE(T) template void land<T>(const Selection<const T>&, const Selection<T>&, T);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
