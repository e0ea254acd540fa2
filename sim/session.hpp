// What all the parts of one simulation share.
#pragma once

#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "distribution/batch_deal.hpp"
#include "distribution/streaming.hpp"
#include "gemm/native_node.hpp"
#include "gemm/pages.hpp"
#include "gemm/traits.hpp"
#include "sim/meter.hpp"
#include "sim/timeline.hpp"

namespace weft::sim {

enum class Mode { with_data, timing_only };

/// What one node's local memory holds.
Footprint held_by_node(const Machine& machine, const Schedule& schedule, const Dtype& dtype,
                       const BatchDeal* batch);

/// A node's number is its place in the logical grid, and its rank is its place on the chip.
struct Session {
  Session(const Machine& chip, const Schedule& steps, const Dtype& type, const KernelTraits& kernel,
          Mode mode, const BatchDeal* batch = nullptr);

  /// For a program other than eSUMMA, whose nodes each hold so many bytes.
  Session(const Machine& chip, const Dtype& type, const KernelTraits& kernel, Mode mode, Index bytes,
          const Placement& placement);

  Index rank_of(Index number) const {
    return schedule != nullptr ? schedule->distribution().rank_of(number) : number;
  }

  bool has_data() const { return node_bytes_ > 0; }
  std::byte* memory_of(Index rank) const {
    return has_data() ? data_.as<std::byte>() + rank * node_bytes_ : nullptr;
  }

  void copy_between(Index from_rank, Index to_rank, Range addresses) const {
    std::memcpy(memory_of(to_rank) + widening_ * addresses.begin,
                memory_of(from_rank) + widening_ * addresses.begin,
                static_cast<std::size_t>(widening_ * addresses.size));
  }

  void note(Index rank, const Span& span) const {
    if (observations != nullptr) observations->timeline.add(rank, span);
  }

  const Machine& machine;
  const Schedule* schedule = nullptr;  ///< if the program is eSUMMA
  const BatchDeal* deal = nullptr;     ///< if it is a batch; the schedule is then one problem's
  Collective collective = Collective::ring;
  ByRole<Direction> senders{};  ///< of each operand's all-gathers
  ByRole<bool> is_placed;
  Dtype dtype;
  KernelTraits native_kernel;
  Footprint held;
  Meter meter;
  std::vector<std::pair<UpdateWork, Cost>> updates;  ///< timed so far; a product has only a few kinds
  std::vector<std::pair<SumWork, Cost>> sums;
  std::map<JobKind, Cost> jobs;
  Progress* progress = nullptr;
  Observations* observations = nullptr;

 private:
  Session(const Machine& chip, const Dtype& type, const KernelTraits& kernel, Mode mode,
          const Footprint& footprint, const ByRole<bool>& placed);

  Index widening_;    // the host keeps half precision as single, so that partial sums are never rounded to it
  Index node_bytes_;  // packed blocks take room in the simulated memory, but the arithmetic uses the host's
  Pages data_;
};

}  // namespace weft::sim
