// The tags of a set-associative, write-back cache with least-recently-used replacement.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "model/machine.hpp"

namespace weft::sim {

class LruCache {
 public:
  struct Outcome {
    bool missed = false;
    std::optional<Index> written_back{};  ///< a line's address
  };

  /// The line's size is a power of two.
  explicit LruCache(const CacheSpec& spec)
      : ways_(spec.ways),
        sets_(spec.bytes / (spec.ways * spec.line_bytes)),
        line_shift_(std::countr_zero(static_cast<std::uint64_t>(spec.line_bytes))),
        tags_(static_cast<std::size_t>(sets_ * ways_), empty) {}

  Outcome access(Index address, bool write) {
    const Index line = address >> line_shift_;
    const Index set = (sets_ & (sets_ - 1)) == 0 ? line & (sets_ - 1) : line % sets_;
    Index* const ways = &tags_[static_cast<std::size_t>(set * ways_)];
    if (ways[0] == empty) used_sets_.push_back(set);
    // Each tag moves down a way until the wanted one is met, or the last falls out.
    Index carried = line << 1;
    Index way = 0;
    do std::swap(carried, ways[way]);
    while (carried >> 1 != line && ++way < ways_);
    const bool hit = carried >> 1 == line;
    ways[0] |= write || (hit && is_dirty(carried)) ? 1 : 0;
    if (hit || !is_dirty(carried)) return {!hit};
    return {true, address_of(carried)};
  }

  /// Empties the cache, and calls `write_back(address)` for each dirty line.
  template <class WriteBack>
  void flush(WriteBack&& write_back) {
    for (const Index set : used_sets_) {
      for (Index way = 0; way < ways_; ++way) {
        Index& tag = tags_[static_cast<std::size_t>(set * ways_ + way)];
        if (is_dirty(tag)) write_back(address_of(tag));
        tag = empty;
      }
    }
    used_sets_.clear();
  }

 private:
  // A tag is a line's number, then a dirty bit.
  static constexpr Index empty = -2;
  static bool is_dirty(Index tag) { return (tag & 1) != 0; }
  Index address_of(Index tag) const { return tag >> 1 << line_shift_; }

  Index ways_;
  Index sets_;
  int line_shift_;
  std::vector<Index> tags_;  // of each set, the most recently used first
  std::vector<Index> used_sets_;
};

}  // namespace weft::sim
