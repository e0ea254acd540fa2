// An operand that is packed once, whole, and then used in many products.
#pragma once

#include <optional>

#include "gemm/pages.hpp"
#include "gemm/panels.hpp"

namespace weft {

template <class T>
class Prepacked {
 public:
  /// `operand` is A, or B's transpose. `is_a` says which, and `transposed` that products will run as Cᵀ =
  /// BᵀAᵀ: together they decide whether its micro-panels are mr or nr wide.
  Prepacked(const View<const T>& operand, bool is_a, bool transposed);

  bool transposed() const { return transposed_; }
  const Whole<T>& operand() const { return operand_; }

 private:
  Pages memory_;
  Whole<T> operand_;
  bool transposed_;
};

/// The product, with `a` or `b` in place of its own operand where given. If both are, they agree on
/// `transposed`.
template <class T>
void multiply_prepacked(const Product<T>& product, const Prepacked<T>* a, const Prepacked<T>* b,
                        std::optional<Index> threads);

}  // namespace weft
