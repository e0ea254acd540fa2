#include "gemm/batch/factorise.hpp"

#include "gemm/batch/lanes.hpp"
#include "gemm/gemm.hpp"

namespace weft {
namespace {

constexpr Index unblocked_cols = 8;

Index first_half(Index side) { return round_up(side / 2, unblocked_cols); }

}  // namespace

template <class T>
int cholesky(const View<T>& a, std::optional<Index> threads) {
  int failed = 0;
  if (a.rows <= 2 * unblocked_cols) {
    for_host<LaneKernel<T>>().alone.cholesky(a, &failed);
    return failed;
  }
  const Range first{0, first_half(a.rows)};
  const Range second{first.size, a.rows - first.size};
  if ((failed = cholesky(a.block(first, first), threads)) != 0) return failed;
  const View<T> below = a.block(second, first);
  perform_level3<T>(
      {{1, a.block(first, first).adjoint(), {}, 0, below}, Routine::trsm, Side::right, Triangle::upper},
      threads);
  perform_level3<T>({{-1, below, {}, 1, a.block(second, second)}, Routine::herk}, threads);
  failed = cholesky(a.block(second, second), threads);
  return failed == 0 ? 0 : failed + static_cast<int>(first.size);
}

template <class T>
int lu(const View<T>& a, int* pivots, std::optional<Index> threads) {
  int failed = 0;
  const Index steps = std::min(a.rows, a.cols);
  if (steps <= unblocked_cols) {
    for_host<LaneKernel<T>>().alone.lu(a, &pivots, &failed);
    return failed;
  }
  const Range all{0, a.rows};
  const Range first{0, first_half(steps)};
  const Range below{first.size, a.rows - first.size};
  const Range right{first.size, a.cols - first.size};
  failed = lu(a.block(all, first), pivots, threads);
  exchange_rows(a.block(all, right), {pivots, pivots + first.size});
  TriangularFactor<T>{a.block(first, first), Triangle::lower, Diagonal::unit}.solve(a.block(first, right),
                                                                                    threads);
  multiply_on_host<T>({-1, a.block(below, first), a.block(first, right), 1, a.block(below, right)}, threads);
  const std::span<int> later(pivots + first.size, pivots + steps);
  const int failed_later = lu(a.block(below, right), later.data(), threads);
  for (int& pivot : later) pivot += static_cast<int>(first.size);
  exchange_rows(a.block(all, first), later, first.size);
  return failed != 0 || failed_later == 0 ? failed : failed_later + static_cast<int>(first.size);
}

#define WEFT_INSTANTIATE(T)                                    \
  template int cholesky(const View<T>&, std::optional<Index>); \
  template int lu(const View<T>&, int*, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
