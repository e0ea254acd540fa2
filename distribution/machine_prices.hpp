// What the stages of eSUMMA cost on a simulated machine, in its cycles.
#pragma once

#include <limits>

#include "distribution/prices.hpp"
#include "model/transfer_cost.hpp"

namespace weft {

class MachinePrices : public Prices {
 public:
  /// For schedules over `distribution`.
  MachinePrices(const Machine& machine, const TransferCosts& transfers, const Task& task,
                const Distribution& distribution);

  Price of_move(const Schedule& schedule, const Move& move) const override;
  Price of_update(const Schedule& schedule, const UpdateWork& work) const override;
  Overheads overheads() const override {
    return {real(machine_.orchestrator.start_cycles), real(machine_.dma.wake_cycles),
            transfers_.nodes_per_port()};
  }

 private:
  /// A node that may be the last to finish a step.
  struct Laggard {
    Shape share;
    double speed = 1;

    bool operator==(const Laggard&) const = default;
  };

  const Machine& machine_;
  const TransferCosts& transfers_;
  Dtype dtype_;
  Shape largest_;
  std::vector<Laggard> laggards_;
  double least_speed_ = std::numeric_limits<double>::infinity();
  // The mean node's part of each operand, beside the largest: on the whole machine, and at the busiest port.
  ByRole<double> mean_part_{};
  ByRole<double> port_part_{};
};

}  // namespace weft
