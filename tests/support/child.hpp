// Work in a child process. SystemC can elaborate only once in a process.
#pragma once

#include <omp.h>
#include <sys/wait.h>

#include <chrono>
#include <filesystem>
#include <thread>

#include "tests/support/guarded.hpp"

namespace weft::test {

/// What `compute` returns in a child that is forked at once, whatever other threads are doing.
template <class Compute>
auto in_child_beside_threads(Compute&& compute) {
  const Guarded<decltype(compute())> result(1);
  const pid_t child = fork();
  if (child == 0) {
    alarm(300);
    [&]() noexcept { result.items()[0] = compute(); }();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error("the child process ended with status " + std::to_string(status));
  return result.items()[0];
}

/// OpenMP's workers end some time after the thread that led them, and nothing joins them.
inline void end_other_threads() {
  using namespace std::chrono_literals;
  omp_pause_resource_all(omp_pause_hard);
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")) > 1) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("a thread did not end");
    std::this_thread::sleep_for(100us);
  }
}

/// Another thread may hold a lock of ASan's allocator, which nothing would release in the child.
template <class Compute>
auto in_child(Compute&& compute) {
  end_other_threads();
  return in_child_beside_threads(compute);
}

}  // namespace weft::test
