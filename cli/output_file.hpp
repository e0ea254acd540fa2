// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft::cli {

class OutputFile {
 public:
  /// Throws InputError unless each can be written, and all differ, so that a long run can check before it
  /// starts. An empty path was not given.
  static void check_all(std::initializer_list<std::string> paths);

  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  /// Puts what was written in the file's place.
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::string temporary_;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace weft::cli
