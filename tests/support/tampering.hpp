// A grid with a fault in it, to show that checks can fail.
#pragma once

#include "distribution/grid.hpp"

namespace weft::test {

/// On node (0, 0), adds 1 to one element that the first all-gather within `group` brought from another node.
template <class G>
class Tampering : public G {
 public:
  Tampering(const G& grid, Group group) : G(grid), group_(group) {}

  typename G::Pending all_gather(Group group, Address<float> buffer, const std::vector<Range>& pieces) {
    const bool first_node = this->position().row == 0 && this->position().col == 0;
    if (first_node && group == group_ && victim_ == nullptr) victim_ = buffer.get() + pieces.back().begin + 3;
    return G::all_gather(group, buffer, pieces);
  }

  template <class... Args>
  void compute(Args&&... args) {
    if (victim_ != nullptr && !std::exchange(done_, true)) *victim_ += 1;
    G::compute(std::forward<Args>(args)...);
  }

 private:
  Group group_;
  float* victim_ = nullptr;
  bool done_ = false;
};

}  // namespace weft::test
