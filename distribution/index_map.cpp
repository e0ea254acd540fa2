#include "distribution/index_map.hpp"

#include <queue>

namespace weft {

IndexMap IndexMap::block_cyclic(Index parts, Index block, Index first_block, Index source) {
  IndexMap map(parts);
  if (parts == 1) return map;
  map.block_ = block;
  map.source_ = source;
  map.skipped_ = block - first_block;
  return map;
}

IndexMap IndexMap::weighted(std::span<const double> shares, Index extent) {
  IndexMap map(std::ssize(shares));
  const auto [least, most] = std::minmax_element(shares.begin(), shares.end());
  if (*most <= *least * (1 + 1e-9)) return map;
  Round round{{}, std::vector<std::vector<Index>>(shares.size())};
  using Finish = std::pair<double, Index>;
  std::priority_queue<Finish, std::vector<Finish>, std::greater<>> next;
  for (Index part = 0; part < map.parts_; ++part) next.emplace(1 / shares[part], part);
  // A round this long rounds a mean share by under a percent.
  for (Index index = 0; index < std::clamp<Index>(extent, 1, 4096 + 128 * map.parts_); ++index) {
    const Index part = next.top().second;
    next.pop();
    round.owners.push_back(part);
    round.indices[part].push_back(index);
    next.emplace(static_cast<double>(round.indices[part].size() + 1) / shares[part], part);
  }
  map.round_ = std::make_shared<const Round>(std::move(round));
  return map;
}

IndexMap IndexMap::from(Index begin) const {
  if (parts_ == 1) return *this;
  IndexMap map = *this;
  const Index shifted = begin + skipped_;
  map.source_ = owner(begin);
  map.skipped_ = shifted < 0 ? shifted : shifted % block_;
  return map;
}

Index IndexMap::owner(Index index) const {
  if (parts_ == 1) return 0;
  if (is_weighted()) return round_->owners[index % period()];
  return (std::max<Index>(index + skipped_, 0) / block_ + source_) % parts_;
}

Index IndexMap::index(Index part, Index local) const {
  if (parts_ == 1) return local;
  if (is_weighted()) {
    const std::vector<Index>& own = round_->indices[part];
    return local / std::ssize(own) * period() + own[local % std::ssize(own)];
  }
  const Index shifted = local + (part == source_ ? skipped_ : 0);
  if (shifted < 0) return local;
  return shifted / block_ * period() + turn_of(part) * block_ + shifted % block_ - skipped_;
}

Index IndexMap::count(Index part, Index extent) const {
  if (parts_ == 1) return extent;
  if (is_weighted()) {
    const std::vector<Index>& own = round_->indices[part];
    return extent / period() * std::ssize(own) +
           (std::lower_bound(own.begin(), own.end(), extent % period()) - own.begin());
  }
  const Index shifted = extent + skipped_;
  if (shifted < 0) return part == source_ ? extent : 0;
  return shifted / period() * block_ +
         std::clamp<Index>(shifted % period() - turn_of(part) * block_, 0, block_) -
         (part == source_ ? skipped_ : 0);
}

Index IndexMap::largest_count(Index extent) const {
  Index largest = 0;
  for (Index turn = 0; turn < (is_weighted() ? parts_ : std::min<Index>(parts_, 2)); ++turn)
    largest = std::max(largest, count((source_ + turn) % parts_, extent));
  return largest;
}

Index IndexMap::most_within(Index length) const {
  return is_weighted()
             ? length
             : std::min(length, ceil_div(length, period()) * block_ + std::max<Index>(-skipped_, 0));
}

Index IndexMap::span_of(Index locals) const {
  return (locals + 2 * (block_ - 1) + std::abs(skipped_)) * parts_;
}

}  // namespace weft
