#include "sim/all_gather.hpp"

#include <bit>

namespace weft::sim {

std::vector<Round> all_gather_rounds(Collective collective, Index size, Index own) {
  const auto member = [&](Index offset) { return (own + offset + size) % size; };
  std::vector<Round> rounds;
  if (collective == Collective::ring) {
    for (Index step = 1; step < size; ++step) rounds.push_back({member(-1), member(1), member(-step), 1});
    return rounds;
  }
  for (Index held = 1; held < size; held *= 2) {
    if (std::has_single_bit(static_cast<std::uint64_t>(size))) {
      rounds.push_back({own ^ held, own ^ held, (own ^ held) & -held, held});
    } else {
      rounds.push_back({member(held), member(-held), member(held), std::min(held, size - held)});
    }
  }
  return rounds;
}

}  // namespace weft::sim
