#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace weft::cli {

ProgressBar::ProgressBar(std::string label, double total) : label_(std::move(label)), total_(total) {
  if (isatty(STDERR_FILENO) != 0 && total > 0) {
    painter_ = std::jthread([this](const std::stop_token& stop) { paint(stop); });
  }
}

void ProgressBar::paint(const std::stop_token& stop) const {
  using namespace std::chrono_literals;
  constexpr int width = 30;
  const auto began = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any woken;
  bool shown = false;
  while (!woken.wait_for(lock, stop, shown ? 100ms : 500ms, [&] { return stop.stop_requested(); })) {
    const double share = std::min(done_ / total_, 1.0);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
    const std::string left =
        share > 0 ? fmt::format(", {:.0f} s left", spent.count() * (1 - share) / share) : "";
    fmt::print(stderr, "\r{} [{:<{}}] {:3.0f}%{}\x1b[K", label_,
               std::string(static_cast<std::size_t>(share * width), '#'), width, 100 * share, left);
    shown = true;
  }
  if (shown) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace weft::cli
