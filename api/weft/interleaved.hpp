// Tiny matrices, stored so that one vector holds the same entry of many problems.
#pragma once

#include <algorithm>
#include <complex>
#include <memory>
#include <new>
#include <stdexcept>

#include "types.hpp"

namespace weft {

/// `count` matrices of one size, in packs of `interleave_width<T>`. Each pack is a column-major matrix whose
/// entries are that many adjacent elements. Copies of this share the entries.
template <class T>
class Interleaved {
 public:
  /// Full of zeros.
  Interleaved(std::int64_t count, std::int64_t rows, std::int64_t cols)
      : count_(count), rows_(rows), cols_(cols) {
    const auto real = [](std::int64_t size) { return static_cast<double>(size); };
    if (std::min({count, rows, cols}) < 0 || (real(count) + width) * real(rows) * real(cols) > 0x1p56)
      throw std::invalid_argument(
          "weft::Interleaved: a size is negative or too large; give the count, rows and columns");
    lines_.reset(new Line[static_cast<std::size_t>((count + width - 1) / width * rows * cols)]());
  }

  std::int64_t count() const { return count_; }
  std::int64_t rows() const { return is_transposed_ ? cols_ : rows_; }
  std::int64_t cols() const { return is_transposed_ ? rows_ : cols_; }
  bool is_transposed() const { return is_transposed_; }
  bool is_conjugated() const { return is_conjugated_; }
  T* data() const { return reinterpret_cast<T*>(lines_.get()); }

  /// As it is stored, not conjugated.
  T& operator()(std::int64_t problem, std::int64_t row, std::int64_t col) const {
    if (is_transposed_) std::swap(row, col);
    return lines_[(problem / width * cols_ + col) * rows_ + row].entries[problem % width];
  }

  Interleaved transposed() const {
    Interleaved turned = *this;
    turned.is_transposed_ = !is_transposed_;
    return turned;
  }

  Interleaved adjoint() const {
    Interleaved turned = transposed();
    turned.is_conjugated_ = !is_conjugated_;
    return turned;
  }

 private:
  static constexpr std::int64_t width = interleave_width<T>;

  struct alignas(64) Line {
    T entries[width];
  };

  std::shared_ptr<Line[]> lines_;
  std::int64_t count_, rows_, cols_;
  bool is_transposed_ = false;
  bool is_conjugated_ = false;
};

/// c ← alpha·a·b + beta·c for each problem, on at most `threads` if that is not 0. Throws
/// std::invalid_argument, with c untouched, if the counts or shapes do not match.
#define WEFT_DECLARE(T)                                                                               \
  [[gnu::visibility("default")]] void gemm(T alpha, const Interleaved<T>& a, const Interleaved<T>& b, \
                                           T beta, const Interleaved<T>& c, int threads = 0);
WEFT_DECLARE(float)
WEFT_DECLARE(double)
WEFT_DECLARE(std::complex<float>)
WEFT_DECLARE(std::complex<double>)
#undef WEFT_DECLARE

}  // namespace weft
