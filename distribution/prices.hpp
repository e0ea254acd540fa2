// The stages of a step of eSUMMA, and what they cost.
#pragma once

#include "distribution/schedule.hpp"
#include "model/work.hpp"

namespace weft {

enum class Stage { fetch, all_gather, all_to_all, update, reduce_scatter, store };

/// One stage of one step, as the busiest node sees it.
struct Move {
  Stage stage = Stage::update;
  Role role = Role::c;
  Index elements = 0;  ///< that are fetched or stored, or that come from each peer
  Direction peers;     ///< the node itself among them
  bool adds_to_c = false;
};

/// In cycles.
struct Price {
  double core = 0;     ///< in which the node's cores do nothing else
  double engine = 0;   ///< of a transfer that goes on beside them
  double port = 0;     ///< of a DRAM port, for all its nodes
  double latency = 0;  ///< the part of `engine` in which nothing moves
  double finish = 0;   ///< that the cores need once the transfer has ended
  Traffic traffic{};   ///< of one node

  double total() const { return core + std::max(engine, port) + finish; }
};

/// What all stages have in common on one kind of grid.
struct Overheads {
  double start_cycles = 0;
  double wake_cycles = 0;  ///< lost each time that the cores wait
  Index nodes_per_port = 1;
};

class Prices {
 public:
  Prices() = default;
  Prices(const Prices&) = delete;
  Prices& operator=(const Prices&) = delete;
  virtual ~Prices() = default;

  virtual Price of_move(const Schedule& schedule, const Move& move) const = 0;

  /// `work` has the largest block of any node.
  virtual Price of_update(const Schedule& schedule, const UpdateWork& work) const = 0;

  virtual Overheads overheads() const { return {}; }
};

/// Of one kind of step. An operand's stages happen only when its block changes.
struct StepPrices {
  ByRole<Price> fetch;
  ByRole<Price> collective;
  Price update;
  Price store;
};

/// Along each loop, all trips but the last are alike. So there are eight kinds of step, with a bit for each
/// loop that is at its last trip.
using PricesByKind = std::array<StepPrices, 8>;

}  // namespace weft
