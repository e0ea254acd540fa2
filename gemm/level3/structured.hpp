// The five loops on the host, for a product with a symmetric operand or a triangular C.
#pragma once

#include <optional>

#include "gemm/level3/folded.hpp"

namespace weft {

/// alpha·a·bᵀ. Neither alpha nor the depth is zero.
template <class T>
struct Term {
  T alpha;
  Folded<T> a;
  Folded<T> b;

  Term transposed() const { return {alpha, b, a}; }
};

/// c ← first + second + beta·c, on the band of c, which is all of it or a triangle.
template <class T>
struct Structured {
  Term<T> first;
  T beta;
  Band<T> c;
  std::optional<Term<T>> second{};  ///< as deep as the first
};

template <class T>
void multiply_structured(const Structured<T>& product, std::optional<Index> threads);

}  // namespace weft
