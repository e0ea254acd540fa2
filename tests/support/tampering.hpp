// A grid with a fault in it, to show that checks can fail.
#pragma once

#include "distribution/grid.hpp"

namespace weft::test {

/// On node 0, adds 1 to one element that the first all-gather of `role` brought from another node.
template <class G>
class Tampering : public G {
 public:
  Tampering(const G& grid, Role role) : G(grid), role_(role) {}

  typename G::Pending all_gather(Role role, Direction group, Address<float> buffer,
                                 const std::vector<Range>& pieces) {
    if (this->number() == 0 && role == role_ && victim_ == nullptr)
      victim_ = buffer.get() + pieces.back().begin + 3;
    return G::all_gather(role, group, buffer, pieces);
  }

  template <class... Args>
  void compute(Args&&... args) {
    if (victim_ != nullptr && !std::exchange(done_, true)) *victim_ += 1;
    G::compute(std::forward<Args>(args)...);
  }

 private:
  Role role_;
  float* victim_ = nullptr;
  bool done_ = false;
};

}  // namespace weft::test
