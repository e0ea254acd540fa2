#include "tune/judge.hpp"

#include <cstring>

#include "sim/simulate.hpp"
#include "tune/children.hpp"

namespace weft::tune {
namespace {

constexpr double least_waiting = 0.1;      // of the time; below it, the estimate is sure enough
constexpr double most_doubt = 0.2;         // of the estimate
constexpr double most_messages = 300'000;  // about a tenth of a second

double waiting_share(const Estimate& estimate) {
  const auto update =
      std::find_if(estimate.lines.begin(), estimate.lines.end(),
                   [](const Estimate::Line& line) { return line.move.stage == Stage::update; });
  return 1 - update->cycles / std::max(estimate.cycles, 1.0);
}

double messages_of(const Machine& machine, const Estimate& estimate) {
  double each = 0;
  for (const Estimate::Line& line : estimate.lines) each += line.times * real(line.move.peers.size);
  return each * real(machine.grid.nodes());
}

}  // namespace

void judge(const Machine& machine, const Task& task, std::span<const Candidate> candidates, Index processes,
           const std::function<void(std::size_t, const sim::Counters&)>& judged,
           const std::function<bool()>& go_on) {
  Children children;
  for (Index next = 0; (next < std::ssize(candidates) || children.running() > 0) && go_on();) {
    for (; next < std::ssize(candidates) && children.running() < processes; ++next) {
      children.start(next, [&] {
        const sim::Counters counters = sim::time_alone(machine, task, candidates[next].schedule(task.shape));
        return std::string(reinterpret_cast<const char*>(&counters), sizeof counters);
      });
    }
    if (const auto answer = children.next(50)) {
      if (answer->failed) throw std::runtime_error(answer->text);
      sim::Counters counters;
      std::memcpy(&counters, answer->text.data(), sizeof counters);
      judged(static_cast<std::size_t>(answer->task), counters);
    }
  }
}

void settle_close_call(const Machine& machine, const Task& task, Choice& choice, Index processes) {
  const double waiting = waiting_share(choice.front().estimate);
  if (waiting < least_waiting && !machine.local.is_cache()) return;
  Choice rivals;
  for (const Algorithm algorithm : algorithms) {
    Choice own;
    std::copy_if(choice.begin(), choice.end(), std::back_inserter(own), [&](const Candidate& one) {
      return one.plan.algorithm == algorithm && one.refusal.empty();
    });
    if (!own.empty()) rivals.push_back(ranked(std::move(own)).front());
  }
  std::erase_if(rivals,
                [&](const Candidate& one) { return messages_of(machine, one.estimate) > most_messages; });
  if (rivals.size() < 2 || messages_of(machine, choice.front().estimate) > most_messages) return;

  // If the simulations turn out slower than was thought, more algorithms come within reach.
  double best = choice.front().estimate.cycles;
  for (const std::size_t fewest : {2, 1}) {
    const double reach = best * (1 + std::min(waiting / 2, most_doubt));
    const auto near = std::stable_partition(
        rivals.begin(), rivals.end(), [&](const Candidate& one) { return one.estimate.cycles > reach; });
    const std::span<const Candidate> round(near, rivals.end());
    if (round.size() < fewest && !machine.local.is_cache()) break;
    best = std::numeric_limits<double>::infinity();
    judge(machine, task, round, processes, [&](std::size_t index, const sim::Counters& counters) {
      std::find_if(choice.begin(), choice.end(), [&](const Candidate& one) {
        return one.plan == round[index].plan;
      })->simulated_cycles = counters.cycles;
      best = std::min(best, real(counters.cycles));
    });
    rivals.erase(near, rivals.end());
  }
  const auto fastest =
      std::min_element(choice.begin(), choice.end(), [](const Candidate& x, const Candidate& y) {
        return x.simulated_cycles && (!y.simulated_cycles || *x.simulated_cycles < *y.simulated_cycles);
      });
  std::rotate(choice.begin(), fastest, fastest + 1);
}

}  // namespace weft::tune
