// A matrix that the command owns, of any element type.
#pragma once

#include <cstdint>
#include <string>

#include "gemm/pages.hpp"
#include "gemm/view.hpp"
#include "model/dtype.hpp"

namespace weft::cli {

class Matrix {
 public:
  Matrix() = default;

  /// It has no memory until `allocate`, which is all that a timing-only run needs.
  Matrix(const Dtype& dtype, Index rows, Index cols, bool row_major = false)
      : dtype_(dtype), rows_(rows), cols_(cols), row_major_(row_major) {}

  const Dtype& dtype() const { return dtype_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index elements() const { return rows_ * cols_; }

  template <class T>
  View<T> view() const {
    return {{pages_.as<T>()}, rows_, cols_, row_major_ ? cols_ : 1, row_major_ ? 1 : rows_};
  }

  void allocate() { pages_ = Pages(elements() * dtype_.bytes()); }

  /// Uniform in [−1, 1), and the same on every machine. Each `stream` of a seed is different.
  void fill_random(std::uint64_t seed, std::uint64_t stream);

  /// Of the entries' bits and positions, in 16 hexadecimal digits. All NaNs count as one.
  std::string checksum() const;

 private:
  Dtype dtype_;
  Index rows_ = 0;
  Index cols_ = 0;
  bool row_major_ = false;
  Pages pages_;
};

}  // namespace weft::cli
