// The five loops on the host, for a product with a symmetric operand or a triangular C.
#pragma once

#include <optional>

#include "gemm/level3/folded.hpp"

namespace weft {

/// c ← alpha·a·bᵀ + beta·c, on the band of c, which is all of it or a triangle. Neither alpha nor the depth
/// is zero.
template <class T>
struct Structured {
  T alpha;
  Folded<T> a;
  Folded<T> b;
  T beta;
  Band<T> c;
};

template <class T>
void multiply_structured(const Structured<T>& product, std::optional<Index> threads);

}  // namespace weft
