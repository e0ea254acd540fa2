// A progress bar on standard error. It shows only on a terminal, and only once a run has proved long.
#pragma once

#include <string>
#include <thread>

#include "gemm/native_node.hpp"

namespace weft::cli {

class ProgressBar {
 public:
  ProgressBar(std::string label, double total);

  /// What the work should advance, or null if nobody is watching.
  Progress* counter() { return painter_.joinable() ? &done_ : nullptr; }

 private:
  void paint(const std::stop_token& stop) const;

  std::string label_;
  double total_;
  Progress done_ = 0;
  std::jthread painter_;
};

}  // namespace weft::cli
