#include "bench/race/worker.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <chrono>
#include <limits>

#include "bench/race/call.hpp"

namespace weft::race {
namespace {

double best_seconds(const Call& call) {
  constexpr double least_batch_seconds = 50e-6;
  constexpr double enough_seconds = 8e-3;
  double best = std::numeric_limits<double>::infinity();
  Index calls = 1;
  call.reset();
  for (double spent = 0; spent < enough_seconds;) {
    if (call.spoils_its_input()) call.reset();
    const auto start = std::chrono::steady_clock::now();
    call.repeat(calls);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    spent += seconds;
    best = std::min(best, seconds / static_cast<double>(calls));
    if (seconds < least_batch_seconds && !call.spoils_its_input()) calls *= 2;
  }
  return best;
}

}  // namespace

int serve(const std::string& library, int socket) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (handle == nullptr) {
    fmt::print(stderr, "{}\n", dlerror());
    return 2;
  }
  Trial prepared;
  std::unique_ptr<Call> call;
  Answer answer;
  for (Trial trial; recv(socket, &trial, sizeof trial, 0) == sizeof trial;) {
    if (trial != prepared) {
      call.reset();
      call = make_call(handle, prepared = trial);
      answer = call ? call->first_answer() : Answer{};
    }
    if (answer.verdict == Verdict::right) answer.seconds = best_seconds(*call);
    if (send(socket, &answer, sizeof answer, 0) != sizeof answer) return 1;
  }
  return 0;
}

}  // namespace weft::race
