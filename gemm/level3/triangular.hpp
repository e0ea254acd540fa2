// trmm and trsm.
//
// Transposing puts the triangle t on the right of the matrix x that changes, so that x's rows are independent
// and vectors run along them. One part of x's columns, the early ones, then feeds the rest through a GEMM.
// That split is made by halves down to a leaf that stays in L2, and within a leaf by register tiles.
#pragma once

#include "gemm/operation.hpp"

namespace weft {

template <class T>
void apply_triangular(const Operation<T>& operation, std::optional<Index> threads);

}  // namespace weft
