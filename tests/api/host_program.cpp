// A program that loads libweft.so and treats it roughly. Each scenario needs a new process, with nothing else
// of weft's in it. It exits 0 if the scenario went well.
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <cfenv>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <limits>
#include <map>
#include <thread>

#include "tests/api/blas.hpp"
#include "tests/support/child.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace weft::test {
namespace {

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(weft_symbol(name))(arguments...);
}

/// A Hermitian matrix with i in its first column, below the diagonal, times a strided vector of ones.
class Arrow {
 public:
  explicit Arrow(int n) : n_(n), a_(static_cast<std::size_t>(n) * n), x_(2 * n, 1), y_(n) {
    std::fill_n(&a_[1], n - 1, c64{0, 1});
  }

  bool is_right() {
    const c64 one = 1, zero = 0;
    const int x_step = 2, y_step = 1;
    call("zhemv_", "L", &n_, &one, a_.data(), &n_, x_.data(), &x_step, &zero, y_.data(), &y_step);
    return y_[0] == c64(0, 1 - n_) && std::count(y_.begin(), y_.end(), c64{0, 1}) == n_ - 1;
  }

 private:
  int n_;
  std::vector<c64> a_, x_, y_;
};

/// Aᵀ·B on constant matrices, so that A is packed.
class Square {
 public:
  explicit Square(Index n, double a = 1, double b = 2) : n_(n), a_(n * n, a), b_(n * n, b), c_(n * n) {}

  /// The value of every entry of C, or NaN if they differ.
  double multiply() {
    fortran_gemm<double>({1, View<const double>::column_major({a_.data()}, n_, n_).transposed(),
                          View<const double>::column_major({b_.data()}, n_, n_), 0,
                          View<double>::column_major({c_.data()}, n_, n_)});
    return std::count(c_.begin(), c_.end(), c_[0]) == n_ * n_ ? c_[0]
                                                              : std::numeric_limits<double>::quiet_NaN();
  }
  bool is_right() { return multiply() == 2.0 * n_ && rest_of_level_3_is_right(); }

 private:
  /// C is 2n everywhere, then its lower triangle is 4n, and the solve takes differences down its columns.
  bool rest_of_level_3_is_right() {
    const int n = static_cast<int>(n_);
    const double zero = 0;
    const double one = 1;
    call("dsymm_", "R", "U", &n, &n, &one, a_.data(), &n, b_.data(), &n, &zero, c_.data(), &n);
    call("dsyrk_", "L", "T", &n, &n, &one, b_.data(), &n, &zero, c_.data(), &n);
    call("dtrsm_", "L", "L", "N", "N", &n, &n, &one, a_.data(), &n, c_.data(), &n);
    return c_[0] == 4.0 * n && c_[n_ * n_ - 1] == 2.0 * n &&
           std::count(c_.begin(), c_.end(), 0) == n_ * n_ - 2 * n_ + 1;
  }

  Index n_;
  std::vector<double> a_, b_, c_;
};

constexpr Index threaded = 400;

Index threads_alive() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

Index mapped_bytes() {
  Index pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

bool small_stack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  static bool right = false;
  pthread_t thread{};
  const auto work = [](void* /*unused*/) -> void* {
    right = Square(threaded).is_right() && Square(48).is_right() && Arrow(40).is_right() &&
            Arrow(1100).is_right();
    return nullptr;
  };
  return pthread_create(&thread, &attributes, work, nullptr) == 0 && pthread_join(thread, nullptr) == 0 &&
         right;
}

bool limit_memory() {
  const auto limit = static_cast<rlim_t>(mapped_bytes() + (256 << 10));
  const rlimit tight{limit, limit};
  return setrlimit(RLIMIT_AS, &tight) == 0;
}

/// The first call that wants threads finds even the heap used up.
bool no_heap() {
  const int n = 300;
  const double one = 1;
  const std::vector<double> a(Index{n} * n, 1);
  std::vector<double> x = a;
  std::vector<std::vector<char>> hoard;
  hoard.reserve(1 << 16);
  if (!Square(2).is_right() || !limit_memory()) return false;
  try {
    while (true) hoard.emplace_back(2048);
  } catch (const std::bad_alloc&) {
    call("dtrsm_", "L", "L", "N", "N", &n, &n, &one, a.data(), &n, x.data(), &n);
  }
  return x[0] == 1 && std::count(x.begin(), x.end(), 0) == Index{n} * (n - 1);
}

bool no_memory() {
  Square square(600);
  Arrow arrow(2100);
  return Square(2).is_right() && limit_memory() && arrow.is_right() && square.is_right();
}

bool many_callers() {
  std::vector<std::future<bool>> callers;
  callers.reserve(100);
  for (int caller = 0; caller < 100; ++caller)
    callers.push_back(std::async(std::launch::async, [] { return Square(150).is_right(); }));
  return std::all_of(callers.begin(), callers.end(), [](auto& caller) { return caller.get(); });
}

bool short_lived_callers() {
  const auto call = [](int count) {
    while (count-- > 0) {
      if (!std::async(std::launch::async, [] { return Square(200).is_right(); }).get()) return false;
    }
    return true;
  };
  if (!call(100)) return false;
  const Index before = mapped_bytes();
  return call(1000) && mapped_bytes() < before + (160 << 20);  // each caller's scratch is over 256 KiB
}

bool fork_after_threads() {
  return Square(threaded).is_right() && in_child_beside_threads([] { return Square(threaded).is_right(); }) &&
         Square(threaded).is_right();
}

bool inside_parallel_region() {
  bool right = true;
  for (const int levels : {1, 2}) {
    omp_set_max_active_levels(levels);
#pragma omp parallel num_threads(3) reduction(&& : right)
    right = right && Square(threaded).is_right();
  }
  return right;
}

bool any_team() { return Square(threaded).is_right(); }

bool affinity_mask() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  cpu_set_t after;
  return sched_setaffinity(0, sizeof one, &one) == 0 && Square(threaded).is_right() && threads_alive() == 1 &&
         sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&one, &after);
}

bool one_thread_asked() { return Square(threaded).is_right() && threads_alive() == 1; }

bool tiny_stays_alone() { return Square(20).is_right() && Square(33).is_right() && threads_alive() == 1; }

/// The workers exist before the mode changes, so they cannot have inherited it.
bool floating_point_modes() {
  Square inexact(threaded, 0.1, 0.3);
  const double nearest = inexact.multiply();
  std::fesetround(FE_UPWARD);
  const double upward = inexact.multiply();
  std::fesetround(FE_TONEAREST);
  bool flushes = true;
#if defined(__x86_64__)
  Square tiny(threaded, 1e-160, 1e-160);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  flushes = tiny.multiply() == 0;
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
#endif
  return upward > nearest && flushes && inexact.multiply() == nearest;
}

bool unload_and_exit() {
  std::atexit([] { _exit(Square(threaded).is_right() ? 0 : 1); });
  std::thread([] {
    Square(threaded).is_right();
    void* const handle = dlopen(WEFT_LIBRARY, RTLD_NOW);
    dlclose(handle);
    dlclose(handle);  // and the one that found the symbols
  }).join();
  Square(threaded).is_right();
  return false;  // the handler decides
}

bool default_handler_returns() {
  double untouched = 5;
  fortran_gemm<double>(
      {1, {{&untouched}, 1, 1, 1, 1}, {{&untouched}, 1, 1, 1, 1}, 0, {{&untouched}, 1, 1, 1, 0}});
  std::printf("returned with %g\n", untouched);
  return untouched == 5;
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) {
  using namespace weft::test;
#define WEFT_SCENARIO(name) std::pair(#name, &name)
  const std::map<std::string, bool (*)()> scenarios{WEFT_SCENARIO(small_stack),
                                                    WEFT_SCENARIO(no_heap),
                                                    WEFT_SCENARIO(no_memory),
                                                    WEFT_SCENARIO(many_callers),
                                                    WEFT_SCENARIO(short_lived_callers),
                                                    WEFT_SCENARIO(fork_after_threads),
                                                    WEFT_SCENARIO(inside_parallel_region),
                                                    WEFT_SCENARIO(any_team),
                                                    WEFT_SCENARIO(affinity_mask),
                                                    WEFT_SCENARIO(one_thread_asked),
                                                    WEFT_SCENARIO(tiny_stays_alone),
                                                    WEFT_SCENARIO(floating_point_modes),
                                                    WEFT_SCENARIO(unload_and_exit),
                                                    WEFT_SCENARIO(default_handler_returns)};
  const auto scenario = scenarios.find(argc == 2 ? argv[1] : "");
  return scenario != scenarios.end() && scenario->second() ? 0 : 1;
}
