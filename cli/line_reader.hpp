// Reads a text file of any size line by line, whatever its line ends.
#pragma once

#include <fstream>
#include <optional>
#include <string>

#include "model/index.hpp"

namespace weft::cli {

class LineReader {
 public:
  static constexpr Index longest_line = 1 << 20;

  /// `kind` is as "a Matrix Market file". This and `next` throw InputError.
  LineReader(const std::string& path, std::string_view kind);

  /// Without its end, or a byte order mark. It lasts until the next call.
  std::optional<std::string_view> next();

  /// Of the last line, from 1.
  Index number() const { return number_; }

 private:
  void refill();

  std::string path_;
  std::string_view kind_;
  std::ifstream file_;
  std::string buffer_;
  std::size_t at_ = 0;
  bool after_return_ = false;
  Index number_ = 0;
};

}  // namespace weft::cli
