// A matrix that the command owns, of any element type; or one for each problem of a batch.
// Under MPI, it holds only this rank's share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/job.hpp"
#include "cli/share.hpp"
#include "gemm/pages.hpp"
#include "model/dtype.hpp"

namespace weft::cli {

class Matrix {
 public:
  Matrix() = default;

  /// It has no memory until `allocate`, which is all that a timing-only run needs.
  Matrix(const Dtype& dtype, Index rows, Index cols, std::optional<Index> count = {}, bool row_major = false)
      : dtype_(dtype), rows_{rows}, cols_{cols}, count_(count), row_major_(row_major) {}

  const Dtype& dtype() const { return dtype_; }
  Index rows() const { return rows_.extent; }
  Index cols() const { return cols_.extent; }

  /// Before `allocate`. A share is stored column by column.
  void hold_only(const Slice& rows, const Slice& cols) {
    rows_ = rows;
    cols_ = cols;
    row_major_ = false;
  }

  /// Without one, all the problems of a batch share this matrix.
  std::optional<Index> count() const { return count_; }

  /// From one problem's to the next one's.
  Index stride() const { return count_ ? rows_.count() * cols_.count() : 0; }
  double held_elements() const {
    return real(count_.value_or(1)) * real(rows_.count()) * real(cols_.count());
  }

  template <class T>
  Share<T> share(Index problem = 0) const {
    const Index height = rows_.count();
    const Index width = cols_.count();
    return {{{pages_.as<T>(), problem * stride()},
             height,
             width,
             row_major_ ? width : 1,
             row_major_ ? 1 : height},
            rows_,
            cols_};
  }

  void allocate() { pages_ = Pages(static_cast<Index>(held_elements()) * dtype_.bytes()); }

  /// Uniform in [−1, 1), and the same on every machine. Each `stream` of a seed is different.
  void fill_random(std::uint64_t seed, std::uint64_t stream);

  /// Of the entries' bits and positions, in 16 hexadecimal digits. All NaNs count as one.
  std::string checksum(const Job& job) const;

 private:
  Dtype dtype_;
  Slice rows_;
  Slice cols_;
  std::optional<Index> count_;
  bool row_major_ = false;
  Pages pages_;
};

}  // namespace weft::cli
