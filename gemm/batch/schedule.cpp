#include "gemm/batch/schedule.hpp"

#include <cmath>
#include <vector>

#include "gemm/native_node.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

constexpr double long_cycles = 1e6;  // a share this long is cut further, so that a slow core holds nobody up
constexpr Index runs_per_thread = 8;
constexpr double divisible_cycles = 2e5;  // a problem this long can use threads of its own

/// The groups laid end to end, each as long as its work.
class Timeline {
 public:
  explicit Timeline(const Groups& groups) : groups_(groups), spans_(static_cast<std::size_t>(groups.size())) {
    Index first = 0;
    for (Index group = 0; group < groups.size(); ++group) {
      Span& span = spans_[group] = {first, groups.count(group), end_, groups.cycles(group)};
      first += span.count;
      end_ += span.cycles * real(span.count);
      longest_ = std::max(longest_, span.cycles);
    }
  }

  double cycles() const { return end_; }

  /// Does the groups of few and large problems with all threads on each, and closes the gaps that they leave.
  void take_out_large(Index team, Verdicts& verdicts, std::optional<Index> threads) {
    const double limit = std::max(divisible_cycles, end_ / real(4 * team));
    if (longest_ <= limit) return;
    end_ = 0;
    for (Index group = 0; group < std::ssize(spans_); ++group) {
      Span& span = spans_[group];
      span.begin = end_;
      if (span.cycles > limit && span.count > 0 && span.count % team != 0) {
        groups_.perform({group, span.first, {0, span.count}, threads, &verdicts});
        span.done = true;
      } else {
        end_ += span.cycles * real(span.count);
      }
    }
  }

  /// The problems that start in one of so many equal stretches.
  void perform(Index stretch, Index stretches, Verdicts& verdicts) const {
    const Place from = place_at(stretch, stretches);
    const Place to = place_at(stretch + 1, stretches);
    for (Index group = from.group; group < to.group + (to.problem > 0 ? 1 : 0); ++group) {
      const Span& span = spans_[group];
      const Index begin = group == from.group ? from.problem : 0;
      const Index end = group == to.group ? to.problem : span.count;
      if (!span.done && (begin < end || span.count == 0))
        groups_.perform({group, span.first, {begin, end - begin}, 1, &verdicts});
    }
  }

 private:
  struct Span {
    Index first;
    Index count;
    double begin;
    double cycles;  // of each problem
    bool done = false;
  };

  struct Place {
    Index group;
    Index problem;
  };

  Place place_at(Index stretch, Index stretches) const {
    if (stretch == 0) return {0, 0};
    if (stretch == stretches) return {std::ssize(spans_), 0};
    const double time = end_ * real(stretch) / real(stretches);
    const auto span = std::ranges::upper_bound(spans_, time, {}, &Span::begin) - 1;
    return {span - spans_.begin(),
            std::min<Index>(std::llround((time - span->begin) / span->cycles), span->count)};
  }

  const Groups& groups_;
  std::vector<Span> spans_;
  double end_ = 0;
  double longest_ = 0;
};

std::optional<Timeline> timeline_of(const Groups& groups) {
  try {
    return Timeline(groups);
  } catch (const std::bad_alloc&) {
    return {};
  }
}

}  // namespace

Index codes_in(Report report, const Groups& groups) {
  if (report != Report::each_problem)
    return report == Report::each_group ? std::max<Index>(groups.size(), 0) : 0;
  Index problems = 0;
  for (Index group = 0; group < groups.size(); ++group) problems += groups.count(group);
  return problems;
}

void perform_all(const Groups& groups, Verdicts& verdicts, std::optional<Index> threads) {
  std::optional<Timeline> timeline =
      groups.size() > 0 && may_fork(threads) ? timeline_of(groups) : std::nullopt;
  if (!timeline) {
    for (Index group = 0, first = 0, size = groups.size(); group < size; ++group) {
      const Index count = groups.count(group);
      groups.perform({group, first, {0, count}, 1, &verdicts});
      first += count;
    }
    return;
  }
  if (timeline->cycles() > divisible_cycles)
    timeline->take_out_large(threads ? *threads : default_threads(), verdicts, threads);
  const ThreadLease lease(timeline->cycles(), threads);
  const Index team = lease.threads();
  const Index stretches =
      team * (team > 1 && timeline->cycles() > long_cycles * real(team) ? runs_per_thread : 1);
  NativeNode({}, team).loop(stretches, 1, true, [&](NativeNode /*core*/, Range trip) {
    timeline->perform(trip.begin, stretches, verdicts);
  });
}

}  // namespace weft
