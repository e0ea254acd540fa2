// What all the parts of one simulation share.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "gemm/native_node.hpp"
#include "gemm/pages.hpp"
#include "gemm/traits.hpp"
#include "sim/meter.hpp"
#include "sim/timeline.hpp"

namespace weft::sim {

enum class Mode { with_data, timing_only };

/// The names of the buffers that are operands' homes. A node's own buffers are named by their addresses.
enum Home : Index { home_of_a = -1, home_of_b = -2, home_of_c = -3 };

/// The host memory that one node's data takes. Packed blocks take room in the simulated memory, but the
/// arithmetic packs into the host's scratch.
Index data_bytes_per_node(const Machine& machine, const Plan& plan, const Dtype& dtype, Index k);

struct Session {
  Session(const Machine& chip, const Plan& chosen, const Dtype& type, Index k, const KernelTraits& kernel,
          Mode mode);

  Collective collective() const { return plan.collective.value_or(Collective::ring); }
  bool is_local(Index home) const;

  bool has_data() const { return node_bytes_ > 0; }
  std::byte* memory_of(Index rank) const {
    return has_data() ? data_.as<std::byte>() + rank * node_bytes_ : nullptr;
  }

  void copy_between(Index from_rank, Index to_rank, Range addresses) const {
    std::memcpy(memory_of(to_rank) + addresses.begin, memory_of(from_rank) + addresses.begin,
                static_cast<std::size_t>(addresses.size));
  }

  void note(Index rank, const Span& span) const {
    if (observations != nullptr) observations->timeline.add(rank, span);
  }

  const Machine& machine;
  const Plan& plan;
  Dtype dtype;
  KernelTraits native_kernel;
  Footprint held;
  Meter meter;
  std::vector<std::pair<UpdateWork, Cost>> updates;  ///< timed so far; a product has only a few kinds
  Progress* progress = nullptr;
  Observations* observations = nullptr;

 private:
  Index node_bytes_;
  Pages data_;
};

}  // namespace weft::sim
