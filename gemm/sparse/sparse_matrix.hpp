// A sparse matrix, copied into segments of one form, and its product on the host.
#pragma once

#include "gemm/pages.hpp"
#include "gemm/sparse/choice.hpp"
#include "gemm/sparse/segments.hpp"

namespace weft {

template <class T>
class Segmented {
 public:
  /// In segments of about `weight`. Throws InputError if a column is out of range.
  Segmented(const Csr<T>& matrix, const SparseForm& form, Index weight, std::optional<Index> threads);

  std::span<const PlacedSegment> segments() const { return segments_; }
  Index bytes() const {
    return segments_.empty() ? 0 : segments_.back().bytes_before + segments_.back().bytes;
  }

 private:
  void build(const Csr<T>& matrix, const SparseForm& form, std::span<PlacedSegment> run,
             std::vector<Pages>& memory);

  std::vector<PlacedSegment> segments_;
  Pages shared_;
  std::vector<std::vector<Pages>> memory_;  // of each thread, beyond its share
};

template <class T>
class Analysed : public SparseChoice {
 public:
  /// Throws InputError if the arrays are not a matrix.
  Analysed(const Csr<T>& matrix, SparseFormat asked, int side, std::optional<Index> threads);

  /// About how many cycles one core needs for a product.
  double cycles() const;

  /// y ← alpha·A·x + beta·y, on at most `threads`. A strided x is copied first, which may throw
  /// std::bad_alloc.
  void multiply(T alpha, View<const T> x, T beta, const View<T>& y, std::optional<Index> threads) const;

 private:
  Segmented<T> matrix_;
};

}  // namespace weft
