// What the matrix-vector programs need of a grid, and the loop in which they stream a matrix through a node.
#pragma once

#include <deque>
#include <optional>

#include "distribution/grid.hpp"

namespace weft {

/// Jobs of one kind take equal time.
using JobKind = std::array<Index, 4>;

/// `run(node)` does it, on any kind of node.
template <class Run>
struct NodeJob {
  std::optional<JobKind> kind;
  Run run;
  Range arrived{};      ///< the addresses that were fetched for it
  double progress = 0;  ///< its part of the whole, for a progress bar
};

template <class Run, class... Rest>
NodeJob(std::optional<JobKind>, Run, Rest...) -> NodeJob<Run>;

template <class G>
concept StreamingGrid = Grid<G> && requires(G& grid, const NodeJob<void (*)(decltype(grid.node()))>& job) {
  grid.compute(grid.node(), job);
};

/// `fetch(tile, slot)` starts to bring each tile into one of `lookahead + 1` buffers, and `use(tile, slot)`
/// multiplies it while the next ones travel. `meanwhile()` runs once the first are on their way.
template <StreamingGrid G, class Fetch, class Meanwhile, class Use>
void stream(G& grid, Index tiles, Index lookahead, Fetch fetch, Meanwhile meanwhile, Use use) {
  std::deque<typename G::Pending> travelling;
  Index fetched = 0;
  const auto fetch_up_to = [&](Index last) {
    for (; fetched <= last && fetched < tiles; ++fetched)
      travelling.push_back(fetch(fetched, fetched % (lookahead + 1)));
  };
  fetch_up_to(lookahead);
  meanwhile();
  for (Index tile = 0; tile < tiles; ++tile) {
    fetch_up_to(tile + lookahead);
    grid.wait(travelling.front());
    travelling.pop_front();
    use(tile, tile % (lookahead + 1));
  }
}

}  // namespace weft
