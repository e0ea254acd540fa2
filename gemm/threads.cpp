#include "gemm/threads.hpp"

#include <omp.h>
#include <pthread.h>
#include <sys/single_threaded.h>

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "gemm/cpu_quota.hpp"
#include "gemm/native_plan.hpp"

namespace weft {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr double time_slice_cycles = 2e7;  // a product this long outlasts a wait for the scheduler
constexpr double wake_cycles = 4e5;        // a product this long outlasts waking a sleeping thread
constexpr auto still_spinning = 1ms;  // OpenMP's idle threads spin for longer than this before they sleep
constexpr int stall_penalty = 20;     // so stalls take at most a twentieth of the time
constexpr auto stall_credit = 100ms;  // so one stall alone changes nothing

std::atomic<Index> callers = 0;
std::atomic<Clock::time_point> last_call{};
std::atomic<Clock::time_point> alone_until{};
thread_local bool stalls_are_expected = false;

// A child has none of its parent's threads, but libgomp would wait for them.
std::atomic<bool> team_lost = false;
[[gnu::constructor]] void watch_for_forks() {
  static std::atomic<bool> had_threads = false;
  pthread_atfork([] { had_threads = __libc_single_threaded == 0; }, nullptr,
                 [] { team_lost = team_lost || had_threads; });
}

bool can_fork() { return !team_lost && omp_get_active_level() < omp_get_max_active_levels(); }

/// Those of the affinity mask. Asking is a system call, so the answer stands for a while.
Index usable_cpus(Clock::time_point now) {
  thread_local Clock::time_point stale_at{};
  thread_local Index count = 0;
  if (count == 0 || now >= stale_at) {
    count = omp_get_num_procs();
    stale_at = now + 1ms;
  }
  return count;
}

Index default_threads_at(Clock::time_point now) {
  const Index wanted = std::min(omp_get_max_threads(), omp_get_thread_limit());
  if (wanted == 1 || !can_fork()) return 1;
  try {
    static const Index quota = cpu_quota().value_or(max_threads);
    return std::min({wanted, quota, usable_cpus(now), max_threads});
  } catch (const std::bad_alloc&) {
    return 1;
  }
}

/// If the C++ library came by dlopen, a thread's first exception needs memory, and ends the program without
/// it. So the team gets that now, and not when it has a std::bad_alloc to throw.
void ready_for_exceptions(Index team) {
  std::atomic<int> pending = 0;  // without an effect, the compiler drops the region
#pragma omp parallel num_threads(team)
  pending += std::uncaught_exceptions();
}

/// libgomp ends the program if it cannot start a thread, so try that first, once.
bool can_start(Index team) {
  thread_local Index largest_started = 1;
  if (team <= largest_started) return true;
  try {
    std::vector<std::jthread> trial;
    for (Index thread = 1; thread < team; ++thread) trial.emplace_back([] {});
  } catch (const std::exception&) {
    return false;
  }
  ready_for_exceptions(team);
  largest_started = team;
  return true;
}

}  // namespace

Index default_threads() { return default_threads_at(Clock::now()); }

bool may_fork(std::optional<Index> most) { return (most ? *most : omp_get_max_threads()) > 1 && can_fork(); }

ThreadLease::ThreadLease(double cycles, std::optional<Index> most) {
  const Index useful = useful_threads(cycles);
  if (useful == 1 || !may_fork(most)) return;
  const Clock::time_point now = Clock::now();
  const bool asleep = now - last_call.exchange(now, std::memory_order_relaxed) > still_spinning;
  if ((asleep && cycles < wake_cycles) || (now < alone_until.load() && cycles < time_slice_cycles)) return;
  const Index allowed = most ? *most : default_threads_at(now);
  counted_ = true;
  const Index sharers = ++callers;
  threads_ = std::clamp<Index>(most ? allowed : allowed / sharers, 1, useful);
  if (!can_start(threads_)) threads_ = 1;
}

ThreadLease::~ThreadLease() {
  if (counted_) --callers;
  if (ignores_stalls_) stalls_are_expected = false;
}

void ThreadLease::ignore_stalls() { stalls_are_expected = ignores_stalls_ = true; }

void report_stall(std::chrono::nanoseconds lost) {
  if (stalls_are_expected) return;
  const Clock::time_point now = Clock::now();
  const auto penalty = std::min<std::chrono::nanoseconds>(stall_penalty * lost, 1s);
  const Clock::time_point before = alone_until;
  alone_until = before > now - stall_credit ? before + penalty : std::min(now - stall_credit + penalty, now);
}

}  // namespace weft
