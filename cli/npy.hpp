// NumPy's .npy files, format versions 1 to 3, of a vector, a matrix or a batch of matrices.
#pragma once

#include <fstream>
#include <string>

#include "cli/matrix_file.hpp"

namespace weft::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads the header at once, and the data on demand. Throws InputError.
class NpyFile final : public MatrixFile {
 public:
  NpyFile(const std::string& path, const Expected& expected);

  Dtype dtype() const override;
  void read_into(const Matrix& matrix) override;

 private:
  std::string read_header();
  void parse_header(const std::string& header, const Expected& expected);

  std::ifstream file_;
  bool swapped_ = false;  // its byte order is not the host's
  std::string type_;      // NumPy's code without the byte order, such as "f4"
};

/// In C order. NumPy lacks two types, so bf16 is written as f32, and binary128 as raw 16-byte records. The
/// first process writes it, and it appears whole or not at all. A column `as_vector` has one dimension.
void write_npy(const std::string& path, const Matrix& matrix, const Job& job, bool as_vector = false);

}  // namespace weft::cli
