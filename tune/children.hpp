// Work in child processes, side by side: SystemC elaborates once in a process. Start them before OpenMP has
// started threads.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/index.hpp"

namespace weft::tune {

class Children {
 public:
  struct Answer {
    Index task = 0;
    std::string text;  ///< what the work returned, or why it failed
    bool failed = false;
  };

  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;

  /// Kills those that still run. So does the death of this process.
  ~Children();

  Index running() const { return std::ssize(children_); }

  /// The child ignores Ctrl-C, so that this process decides what it means.
  void start(Index task, const std::function<std::string()>& work);

  /// The next to finish; nothing if none does in time, or if a signal comes first.
  std::optional<Answer> next(int milliseconds = -1);

 private:
  struct Child {
    pid_t process;
    int pipe;
    Answer answer;
  };

  std::vector<Child> children_;
};

/// What `work` returns in a child. Throws std::runtime_error if it fails.
std::string in_child(const std::function<std::string()>& work);

}  // namespace weft::tune
