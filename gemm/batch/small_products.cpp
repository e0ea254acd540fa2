#include "gemm/batch/small_products.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/one_core.hpp"
#include "gemm/small_product.hpp"

namespace weft {
namespace {

constexpr Index series_bytes = 16384;  // stay in L1 from one tile to the next
constexpr Index shortest_series = 4;   // fewer do not repay setting one up
constexpr Index longest_series = 64;
constexpr Index cached_bytes = 16 << 20;  // prefetching from L3 costs more than it saves

/// The caller's own list, if there is one.
template <class T>
T* const* listed(const Places<T>& places, Range problems, std::array<T*, longest_series>& room) {
  if (places.list != nullptr) return places.list + problems.begin;
#pragma omp simd
  for (Index p = 0; p < problems.size; ++p) room[p] = places.first + (problems.begin + p) * places.stride;
  return room.data();
}

/// In elements. It is a guess for the other problems, which need not be evenly spaced.
template <class T>
Index distance(const Places<T>& places, Index from, Index problems) {
  const auto address = [&](Index problem) { return reinterpret_cast<std::intptr_t>(places[problem]); };
  return (address(from + problems) - address(from)) / bytes_of<T>;
}

/// A micro-kernel whose every call does its tile in all the problems of a series.
template <class T>
struct SeriesKernel : RegisterKernel<T> {
  void operator()(const T* a, const T* b, const View<T>& c) const {
    this->tiles.by_rows[c.rows]->series_by_cols[c.cols](this->args, series, a, b, c.origin.get(), c.rows);
  }

  Series<T> series;
};

template <class T>
[[gnu::noinline]] void multiply_one_by_one(const Kernel<T>& kernel, const Batch<T>& batch, Range problems) {
  for (Index p = problems.begin; p < problems.end(); ++p) multiply_small<T>(kernel, batch[p]);
}

}  // namespace

template <class T>
[[gnu::flatten]] void multiply_small_ones(const Kernel<T>& kernel, const Batch<T>& batch, Range problems) {
  const Product<T>& product = batch.operation;
  const SmallProduct<T> small(kernel, product);
  const TileArgs<T>& args = small.micro_kernel.args;
  const Index panel_bytes = product.a.row_stride == 1 ? 0 : args.a_step * args.depth * bytes_of<T>;
  const bool rereads = panel_bytes > 0 || !small.micro_kernel.fits(product.c.rows, product.c.cols);
  const Index bytes =
      rereads ? static_cast<Index>(product.shape().elements()) * bytes_of<T> + panel_bytes : 1;
  const Index length = std::clamp<Index>(series_bytes / bytes, 1, longest_series);
  if (length < shortest_series) return multiply_one_by_one(kernel, batch, problems);
  const TileShape tile = small_tile(kernel, product.c.rows, product.c.cols);

  alignas(buffer_alignment) std::array<std::byte, std::max(SmallProduct<T>::room_bytes, series_bytes)> room;
  std::array<const T*, longest_series> a, b;
  std::array<T*, longest_series> c;
  SeriesKernel<T> micro_kernel{small.micro_kernel, {}};
  Prefetch ahead;
  if (rereads && bytes * batch.count > cached_bytes && problems.size > length) {
    ahead = {.a = panel_bytes > 0 ? 0 : distance(batch.a, problems.begin, length),
             .b = distance(batch.b, problems.begin, length),
             .c = distance(batch.c, problems.begin, length),
             .b_pace = args.b_step == 1 ? tile.nr : args.b_step};
    micro_kernel.args.prefetch = &ahead;
  }
  Series<T>& series = micro_kernel.series;
  for (Index first = problems.begin; first < problems.end(); first += length) {
    const Range some = trip_at(first, length, problems.end());
    for (Index p = 0; panel_bytes > 0 && p < some.size; ++p)
      a[p] = small.a_panel(batch.a[first + p], room.data() + p * panel_bytes);
    series = {panel_bytes > 0 ? a.data() : listed(batch.a, some, a), listed(batch.b, some, b),
              listed(batch.c, some, c), some.size};
    macro_kernel<T>(OneCore{}, {.block = {tile.mr, tile.nr}, .forks = {}}, micro_kernel,
                    {{series.a[0]}, 0, 1}, {{series.b[0]}, 0, args.b_stride},
                    {{series.c[0]}, product.c.rows, product.c.cols, 1, args.c_stride});
  }
}

#define WEFT_INSTANTIATE(T) template void multiply_small_ones(const Kernel<T>&, const Batch<T>&, Range);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
