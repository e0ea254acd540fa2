#include "tune/children.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <system_error>

namespace weft::tune {
namespace {

[[noreturn]] void be_child(pid_t parent, int pipe, const std::function<std::string()>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  std::signal(SIGINT, SIG_IGN);
  std::string text;
  int status = 0;
  try {
    text = work();
  } catch (const std::exception& error) {
    text = error.what();
    status = 1;
  }
  FILE* const stream = fdopen(pipe, "w");
  std::fwrite(text.data(), 1, text.size(), stream);
  _exit(std::fclose(stream) == 0 ? status : 1);
}

}  // namespace

Children::~Children() {
  for (const Child& child : children_) {
    kill(child.process, SIGKILL);
    close(child.pipe);
    waitpid(child.process, nullptr, 0);
  }
}

void Children::start(Index task, const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t process = pipe(ends.data()) == 0 ? fork() : -1;
  if (process < 0) throw std::system_error(errno, std::generic_category(), "cannot start a simulation");
  close(ends[process == 0 ? 0 : 1]);
  if (process == 0) be_child(parent, ends[1], work);
  children_.push_back({process, ends[0], {task, {}}});
}

std::optional<Children::Answer> Children::next(int milliseconds) {
  std::vector<pollfd> pipes;
  pipes.reserve(children_.size());
  for (const Child& child : children_) pipes.push_back({child.pipe, POLLIN, 0});
  while (poll(pipes.data(), pipes.size(), milliseconds) > 0) {
    const auto ready =
        std::find_if(pipes.begin(), pipes.end(), [](const pollfd& one) { return one.revents != 0; });
    const auto child = children_.begin() + (ready - pipes.begin());
    std::array<char, 4096> bytes{};
    if (const ssize_t count = read(child->pipe, bytes.data(), bytes.size()); count > 0) {
      child->answer.text.append(bytes.data(), static_cast<std::size_t>(count));
      continue;
    }
    int status = 0;
    close(child->pipe);
    while (waitpid(child->process, &status, 0) < 0 && errno == EINTR) {
    }
    Answer answer = std::move(child->answer);
    children_.erase(child);
    answer.failed = status != 0;
    if (WIFSIGNALED(status)) answer.text = "a simulation ended early";
    return answer;
  }
  return {};
}

std::string in_child(const std::function<std::string()>& work) {
  Children children;
  children.start(0, work);
  std::optional<Children::Answer> answer;
  while (!answer) answer = children.next();
  if (answer->failed) throw std::runtime_error(answer->text);
  return std::move(answer->text);
}

}  // namespace weft::tune
