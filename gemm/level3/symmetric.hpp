// Products of which an operand, or the result, is stored as one triangle. A small such matrix is made whole
// on the stack, so that every path of GEMM serves it.
#pragma once

#include "gemm/operation.hpp"

namespace weft {

/// symm and hemm.
template <class T>
void multiply_by_symmetric(const Operation<T>& operation, std::optional<Index> threads);

/// gemmt. The other triangle of C is neither read nor written.
template <class T>
void multiply_into_triangle(const Product<T>& product, Triangle triangle, std::optional<Index> threads);

/// syr2k and her2k.
template <class T>
void update_by_two_terms(const Operation<T>& operation, std::optional<Index> threads);

}  // namespace weft
