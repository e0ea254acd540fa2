#include "sim/timeline.hpp"

#include <utility>

namespace weft::sim {

void Timeline::add(Index node, Cycles begin, Cycles end, const CoreTime& time) {
  for (; end > max_bins * bin_cycles_; bin_cycles_ *= 2) {
    for (Track& track : tracks_) {
      for (std::size_t bin = 1; bin < track.bins.size(); ++bin)
        track.bins[bin / 2].add(std::exchange(track.bins[bin], {}));
    }
  }
  std::vector<CoreTime>& bins = tracks_[static_cast<std::size_t>(node)].bins;
  for (Cycles at = begin; at < end;) {
    const Index bin = at / bin_cycles_;
    const Cycles until = std::min(end, (bin + 1) * bin_cycles_);
    bins[static_cast<std::size_t>(bin)].add(
        time, static_cast<double>(until - at) / static_cast<double>(end - begin));
    at = until;
  }
}

void Timeline::add(Index node, const Span& span) {
  std::vector<Span>& spans = tracks_[static_cast<std::size_t>(node)].spans;
  if (span.end > span.begin && std::ssize(spans) < max_spans / std::ssize(tracks_)) spans.push_back(span);
}

}  // namespace weft::sim
