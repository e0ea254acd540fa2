// How the indices of one matrix axis are dealt to the parts of a grid: elemental, block-cyclic or weighted.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/index.hpp"

namespace weft {

/// Indices `first`, `first + step`, …, which their owner stores at `local`, `local + local_step`, ….
struct IndexRun {
  Index count = 0;
  Index first = 0;
  Index step = 1;
  Index local = 0;
  Index local_step = 1;
};

/// Deals the indices round after round, each round alike. A part stores its own in ascending order.
class IndexMap {
 public:
  /// The elemental map: index i lives on part i mod g, at local index i div g.
  explicit IndexMap(Index parts = 1) : parts_(parts) {}

  /// Part `source` gets the first `first_block` indices, and then each part in turn gets `block`.
  static IndexMap block_cyclic(Index parts, Index block, Index first_block, Index source);

  /// Deals `extent` indices singly, each to the part that would finish it first at speeds of `shares`.
  static IndexMap weighted(std::span<const double> shares, Index extent);

  /// The same dealing, for a sub-matrix that starts at `begin`. Not for a weighted map.
  IndexMap from(Index begin) const;

  Index parts() const { return parts_; }
  Index block() const { return block_; }
  bool is_weighted() const { return round_ != nullptr; }

  Index owner(Index index) const;
  Index local(Index index) const { return count(owner(index), index); }
  Index index(Index part, Index local) const;

  /// How many of the indices below `extent` belong to `part`.
  Index count(Index part, Index extent) const;
  Index largest_count(Index extent) const;

  /// How many parts have any of the indices below `extent`. A weighted map may use fewer.
  Index owners(Index extent) const {
    return std::min(parts_, std::max<Index>(ceil_div(extent + skipped_, block_), extent > 0 ? 1 : 0));
  }

  /// The most that one part has of any `length` neighbouring indices.
  Index most_within(Index length) const;

  /// A length that covers all the parts' indices in any range of `locals`. Not for a weighted map.
  Index span_of(Index locals) const;

  /// Where `part` stores its indices within `range`.
  Range locals(Index part, Range range) const {
    const Index before = count(part, range.begin);
    return {before, count(part, range.end()) - before};
  }

  /// Covers `part`'s indices within `range` with few runs: block by block, or across the rounds.
  template <class Visit>
  void for_each_run(Index part, Range range, Visit&& visit) const {
    const Range own = locals(part, range);
    const Index width = is_weighted() ? std::ssize(round_->indices[part]) : block_;
    if ((is_weighted() || width == 1 || width < own.size / width) && range.begin + skipped_ >= 0) {
      for (Index phase = 0; phase < std::min(width, own.size); ++phase) {
        visit(IndexRun{ceil_div(own.size - phase, width), index(part, own.begin + phase), period(),
                       own.begin + phase, width});
      }
    } else {
      for_each_block(part, own, visit);
    }
  }

  /// Visits the indices that `part` stores at `own`, in ascending runs of neighbours.
  template <class Visit>
  void for_each_block(Index part, Range own, Visit&& visit) const {
    if (is_weighted()) {
      for (Index at = own.begin; at < own.end(); ++at) visit(IndexRun{1, index(part, at), 1, at});
    } else if (own.size > 0) {
      const Index shifted = own.begin + (part == source_ ? skipped_ : 0);
      Index size = parts_ == 1 ? own.size : block_ - (shifted < 0 ? shifted : shifted % block_);
      for (Index at = own.begin, first = index(part, at); at < own.end(); size = block_) {
        visit(IndexRun{std::min(size, own.end() - at), first, 1, at});
        at += size;
        first += size + (parts_ - 1) * block_;
      }
    }
  }

  bool operator==(const IndexMap&) const = default;

 private:
  /// One round of a weighted map.
  struct Round {
    std::vector<Index> owners;
    std::vector<std::vector<Index>> indices;  // by part
  };

  Index period() const { return is_weighted() ? std::ssize(round_->owners) : parts_ * block_; }
  Index turn_of(Index part) const { return part - source_ + (part < source_ ? parts_ : 0); }

  Index parts_;
  Index block_ = 1;
  Index source_ = 0;
  Index skipped_ = 0;  // by how much the first block is shorter than the others; it may be longer
  std::shared_ptr<const Round> round_;
};

}  // namespace weft
