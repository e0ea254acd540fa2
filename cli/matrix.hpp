// A matrix that the command owns, of any element type. Under MPI, it holds only this rank's share.
#pragma once

#include <cstdint>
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
  Matrix(const Dtype& dtype, Index rows, Index cols, bool row_major = false)
      : dtype_(dtype), rows_{rows}, cols_{cols}, row_major_(row_major) {}

  const Dtype& dtype() const { return dtype_; }
  Index rows() const { return rows_.extent; }
  Index cols() const { return cols_.extent; }

  /// Before `allocate`. A share is stored column by column.
  void hold_only(const Slice& rows, const Slice& cols) {
    rows_ = rows;
    cols_ = cols;
    row_major_ = false;
  }

  Index held_elements() const { return rows_.count() * cols_.count(); }

  template <class T>
  Share<T> share() const {
    const Index height = rows_.count();
    const Index width = cols_.count();
    return {{{pages_.as<T>()}, height, width, row_major_ ? width : 1, row_major_ ? 1 : height}, rows_, cols_};
  }

  void allocate() { pages_ = Pages(held_elements() * dtype_.bytes()); }

  /// Uniform in [−1, 1), and the same on every machine. Each `stream` of a seed is different.
  void fill_random(std::uint64_t seed, std::uint64_t stream);

  /// Of the entries' bits and positions, in 16 hexadecimal digits. All NaNs count as one.
  std::string checksum(const Job& job) const;

 private:
  Dtype dtype_;
  Slice rows_;
  Slice cols_;
  bool row_major_ = false;
  Pages pages_;
};

}  // namespace weft::cli
