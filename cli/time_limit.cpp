#include "cli/time_limit.hpp"

#include <csignal>

#include "model/text.hpp"

namespace weft::cli {
namespace {

volatile std::sig_atomic_t was_interrupted = 0;

}  // namespace

TimeLimit::TimeLimit(const std::string& budget) {
  if (!budget.empty()) seconds_ = parse_positive(budget, "--budget", 1e7);
  struct sigaction once {};
  once.sa_handler = [](int /*signal*/) { was_interrupted = 1; };
  once.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &once, nullptr);
}

bool TimeLimit::interrupted() { return was_interrupted != 0; }

TimeLimit TimeLimit::part_of_rest(Index parts) const {
  TimeLimit part = *this;
  part.began_ = Clock::now();
  if (seconds_) part.seconds_ = std::max(*seconds_ - spent(), 1e-9) / real(parts);
  return part;
}

}  // namespace weft::cli
