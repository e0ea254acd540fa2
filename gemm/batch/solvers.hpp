// A group of Cholesky or LU factorisations, or of their solves. Small matrices are interleaved, one vector's
// worth at a time, worked on together and put back. Larger ones go one by one.
#pragma once

#include "gemm/batch/batch.hpp"

namespace weft {

/// A solve's code if a pivot names no row of its matrix.
inline constexpr int bad_pivot_code = -1000;

template <class T>
void factorise_or_solve(const Batch<T>& batch, const Portion& portion);

}  // namespace weft
