// Cholesky and LU of one matrix, by halves, so that nearly all the work is level 3; and their solves.
#pragma once

#include <span>

#include "gemm/operation.hpp"

namespace weft {

/// Of the lower triangle, as L·Lᴴ. Returns the order of the first leading minor that is not positive
/// definite, or 0.
template <class T>
int cholesky(const View<T>& a, std::optional<Index> threads);

/// With partial pivoting. Returns the first step whose pivot is zero, counting from 1, or 0.
template <class T>
int lu(const View<T>& a, int* pivots, std::optional<Index> threads);

/// Row `first + i` changes places with row `pivots[i] − 1`, for one i after another, or in the reverse order.
template <class T>
void exchange_rows(const View<T>& a, std::span<const int> pivots, Index first = 0, bool reversed = false) {
  for (Index col = 0; col < a.cols; ++col) {
    for (Index step = 0; step < std::ssize(pivots); ++step) {
      const Index i = reversed ? std::ssize(pivots) - 1 - step : step;
      std::swap(a(first + i, col), a(pivots[i] - 1, col));
    }
  }
}

/// A triangular factor, as a solve applies it.
template <class T>
struct TriangularFactor {
  View<const T> t;
  Triangle triangle;
  Diagonal diagonal;

  /// x ← t⁻¹·x.
  void solve(const View<T>& x, std::optional<Index> threads) const {
    if (x.cols > 0)
      perform_level3<T>({{1, t, {}, 0, x}, Routine::trsm, Side::left, triangle, diagonal}, threads);
  }
};

}  // namespace weft
