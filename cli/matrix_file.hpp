// A dense operand's file, in either format that the command reads.
#pragma once

#include <memory>
#include <string>

#include "cli/matrix.hpp"

namespace weft::cli {

/// What a file may hold besides one matrix.
struct Expected {
  std::optional<Index> batch{};  ///< so many matrices
  bool vector = false;           ///< one dimension, which counts as a column
};

/// Whether it is named or starts like a file of NumPy's. Any other is taken for Matrix Market.
bool is_numpy(const std::string& path);

class MatrixFile {
 public:
  /// Throws InputError.
  static std::unique_ptr<MatrixFile> open(const std::string& path, const Expected& expected);

  explicit MatrixFile(std::string path) : path_(std::move(path)) {}
  virtual ~MatrixFile() = default;

  const std::string& path() const { return path_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  std::optional<Index> count() const { return count_; }
  bool row_major() const { return row_major_; }

  /// The narrowest type that keeps its values. Integers and booleans count as f64.
  virtual Dtype dtype() const = 0;

  /// Converts the entries to the type and order of `matrix`, which has this file's shape. Throws InputError.
  virtual void read_into(const Matrix& matrix) = 0;

 protected:
  [[noreturn]] void refuse_large_entry(const Dtype& dtype) const;

  std::string path_;
  Index rows_ = 0;
  Index cols_ = 0;
  std::optional<Index> count_;
  bool row_major_ = false;
};

}  // namespace weft::cli
