// The racing process's handle to one library's worker.
#pragma once

#include <sys/types.h>

#include <string>

#include "bench/race/trial.hpp"
#include "bench/race/worker.hpp"

namespace weft::race {

class Runner {
 public:
  /// `entry` is NAME=PATH, then any number of ,VARIABLE=VALUE for its environment.
  Runner(const std::string& entry, int threads);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  const std::string& name() const { return name_; }

  /// Between its turns the worker is stopped, so that its idle threads cannot spin on another's cores.
  Answer take_turn(const Trial& trial) const;

 private:
  std::string name_;
  pid_t worker_ = 0;
  int socket_ = -1;
};

}  // namespace weft::race
