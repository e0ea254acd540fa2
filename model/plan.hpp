// A plan: every choice about how a product is carried out, as a plain value.
#pragma once

#include <optional>

#include "model/index.hpp"
#include "model/machine.hpp"

namespace weft {

/// BLIS's block sizes: an mr × nr register tile, an mc × kc block of A and a kc × nc block of B.
struct Blocking {
  Index mr = 1;
  Index nr = 1;
  Index kc = 1;
  Index mc = 1;
  Index nc = 1;

  constexpr bool operator==(const Blocking&) const = default;
};

/// The dimension of the outermost loop: n gives jc, pc, ic, jr, ir, and m gives ic, pc, jc, ir, jr.
enum class Order { n, m };

/// The loops that may fork. The outermost of them that has more than one trip takes the node's cores.
struct Forks {
  bool jc = false;
  bool ic = false;
  bool jr = false;
  bool ir = false;

  constexpr bool any() const { return jc || ic || jr || ir; }
  constexpr bool operator==(const Forks&) const = default;
};

/// What one node's five loops need to know.
struct NestPlan {
  Blocking block;
  Order order = Order::n;
  Forks forks;

  /// The same loops, named as they are for the transposed product Cᵀ = BᵀAᵀ.
  constexpr NestPlan mirrored() const {
    return {.block = {block.nr, block.mr, block.kc, block.nc, block.mc},
            .order = order == Order::n ? Order::m : Order::n,
            .forks = {forks.ic, forks.jc, forks.ir, forks.jr}};
  }
  constexpr bool operator==(const NestPlan&) const = default;
};

inline constexpr Index max_lookahead = 8;

/// What eSUMMA needs to know.
struct Plan {
  GridShape grid;
  NestPlan nest;
  Index panel = 1;      ///< how much of k one step gathers; a multiple of kc
  Index lookahead = 1;  ///< how many panels travel while one is multiplied
  Index tile_m = 1;     ///< a node holds tile_m × tile_n entries of C at a time
  Index tile_n = 1;

  constexpr bool operator==(const Plan&) const = default;
};

/// The part of a plan that the user has fixed. A planner chooses the rest.
struct PlanRequest {
  std::optional<Index> mr, nr, kc, mc, nc;
  std::optional<Order> order;
  std::optional<Forks> forks;
  std::optional<Index> panel, lookahead, tile_m, tile_n;
};

/// The most roundings that any term of a k-term sum meets, when each kc block is summed from zero.
constexpr Index summation_depth(Index k, Index kc) { return std::min(k, kc) + ceil_div(k, kc); }

}  // namespace weft
