#include "bench/race/runner.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <system_error>

#include "model/error.hpp"
#include "model/text.hpp"

namespace weft::race {

Runner::Runner(const std::string& entry, int threads) {
  std::vector<std::pair<std::string, std::string>> settings;
  for (const std::string& item : split(entry, ',')) settings.push_back(parse_assignment(item, "library"));
  name_ = settings.front().first;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0 || (worker_ = fork()) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  if (worker_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const char* name :
         {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
      setenv(name, std::to_string(threads).c_str(), 1);
    }
    for (std::size_t i = 1; i < settings.size(); ++i)
      setenv(settings[i].first.c_str(), settings[i].second.c_str(), 1);
    _exit(serve(settings.front().second, ends[1]));
  }
  close(ends[1]);
  socket_ = ends[0];
}

Runner::~Runner() {
  kill(worker_, SIGKILL);
  waitpid(worker_, nullptr, 0);
  close(socket_);
}

Answer Runner::take_turn(const Trial& trial) const {
  Answer answer;
  kill(worker_, SIGCONT);
  if (send(socket_, &trial, sizeof trial, MSG_NOSIGNAL) != sizeof trial ||
      recv(socket_, &answer, sizeof answer, 0) != sizeof answer) {
    throw std::runtime_error(fmt::format("{} ended on {}", name_, trial.text()));
  }
  kill(worker_, SIGSTOP);
  waitpid(worker_, nullptr, WUNTRACED);
  return answer;
}

}  // namespace weft::race
