// NumPy's .npy files, format versions 1 to 3, of two dimensions; or of three, for a batch.
#pragma once

#include <fstream>
#include <string>

#include "cli/matrix.hpp"

namespace weft::cli {

/// Reads the header at once, and the data on demand. Throws InputError.
class NpyFile {
 public:
  NpyFile(const std::string& path, std::optional<Index> batch);

  const std::string& path() const { return path_; }
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  std::optional<Index> count() const { return count_; }
  bool row_major() const { return row_major_; }

  /// The narrowest type that keeps its values. Integers and booleans count as f64.
  Dtype dtype() const;

  /// Converts the entries to the type and order of `matrix`, which has this file's shape.
  void read_into(const Matrix& matrix);

 private:
  std::string read_header();
  void parse_header(const std::string& header, std::optional<Index> batch);

  std::string path_;
  std::ifstream file_;
  Index rows_ = 0;
  Index cols_ = 0;
  std::optional<Index> count_;
  bool row_major_ = true;
  bool swapped_ = false;  // its byte order is not the host's
  std::string type_;      // NumPy's code without the byte order, such as "f4"
};

/// In C order. NumPy lacks two types, so bf16 is written as f32, and binary128 as raw 16-byte records. The
/// first process writes it, and it appears whole or not at all.
void write_npy(const std::string& path, const Matrix& matrix, const Job& job);

}  // namespace weft::cli
