#include "sim/timed_node.hpp"

namespace weft::sim {

void TimedNode::charge(const TileWork& work) const {
  Stretch step(*machine_, core_cost(work, machine_->core, dtype_), &CoreTime::compute);
  step.touch(work.a, dtype_.bytes(), false);
  step.touch(work.b, dtype_.bytes(), false);
  step.touch(work.c, dtype_.bytes(), true);
  stretch_->append(step);
}

void TimedNode::charge(const PackWork& work) const {
  Stretch step(*machine_, core_cost(work, machine_->core, dtype_), &CoreTime::pack);
  step.touch(work.from, dtype_.bytes(), false);
  step.touch(work.to, dtype_.bytes(), true);
  stretch_->append(step);
}

void TimedNode::charge(const ScaleWork& work) const {
  Stretch step(*machine_, core_cost(work, machine_->core, dtype_), &CoreTime::compute);
  step.touch(work.c, dtype_.bytes(), true);
  stretch_->append(step);
}

}  // namespace weft::sim
