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

/// The loops that may fork. The outermost of them that has more than one trip takes the node's cores. A
/// simulated node hands those that it cannot use on to the next.
struct Forks {
  bool jc = false;
  bool ic = false;
  bool jr = false;
  bool ir = false;

  constexpr bool any() const { return jc || ic || jr || ir; }
  constexpr bool operator==(const Forks&) const = default;
};

/// The operands that are packed. The others are read where they lie.
struct Packing {
  bool a = true;
  bool b = true;

  constexpr bool operator==(const Packing&) const = default;
};

/// How far past each of its loads a tile prefetches, in elements. It follows from the rest of the plan and
/// the operands' strides, and changes nothing but speed.
struct Prefetch {
  bool on = false;
  Index a = 0;
  Index b = 0;
  Index c = 0;
  Index b_pace = 0;     ///< how far B's prefetch moves for each k
  Index b_columns = 0;  ///< instead of b, for columns of B no longer than a cache line

  constexpr bool operator==(const Prefetch&) const = default;
};

/// Which way a tile's vectors run: down the columns of A and C, along k, or across the problems of a batch.
enum class TileForm { broadcast, dot, interleaved };

/// What one node's five loops need to know.
struct NestPlan {
  Blocking block;
  Order order = Order::n;
  Forks forks;
  Packing pack{};
  TileForm form = TileForm::broadcast;
  Prefetch prefetch{};

  /// The same loops, named as they are for the transposed product Cᵀ = BᵀAᵀ.
  constexpr NestPlan mirrored() const {
    return {.block = {block.nr, block.mr, block.kc, block.nc, block.mc},
            .order = order == Order::n ? Order::m : Order::n,
            .forks = {forks.ic, forks.jc, forks.ir, forks.jr},
            .pack = {pack.b, pack.a},
            .form = form,
            .prefetch = prefetch};
  }
  constexpr bool operator==(const NestPlan&) const = default;
};

/// The last few rows of C, when they would fill little of a vector and are better multiplied another way.
struct EdgePlan {
  Index rows = 0;
  bool transposed = false;  ///< and buffered
  NestPlan nest;

  constexpr bool operator==(const EdgePlan&) const = default;
};

/// How a product on the host is cut up before the five loops see it.
struct NativePlan {
  bool transposed = false;  ///< the rest of the plan is for Cᵀ = BᵀAᵀ
  Shape split{1, 1, 1};     ///< into how many parts each dimension is cut; the parts run side by side
  bool buffered = false;    ///< each part works on a copy of its C whose rows are adjacent
  NestPlan nest;
  EdgePlan edge;

  constexpr bool operator==(const NativePlan&) const = default;
};

inline constexpr Index max_lookahead = 8;

/// How an all-gather travels through a simulated network.
enum class Collective { ring, doubling, multicast };

/// The operands that start, and for C end, in their nodes' local memories. The others are in DRAM.
struct Placement {
  bool a_is_local = false;
  bool b_is_local = false;
  bool c_is_local = false;

  constexpr bool operator==(const Placement&) const = default;
};

/// eSUMMA2D with stationary C, A or B, and eSUMMA3D.
enum class Algorithm { c, a, b, layered };
inline constexpr std::array algorithms{Algorithm::c, Algorithm::a, Algorithm::b, Algorithm::layered};

/// What eSUMMA needs to know.
struct Plan {
  Algorithm algorithm = Algorithm::c;
  GridShape grid;  ///< logical, and of one layer
  Index layers = 1;
  bool weighted = false;  ///< the shares follow the nodes' speeds
  NestPlan nest;
  Shape step{1, 1, 1};  ///< the most of its share that a node multiplies at a time; k is a multiple of kc
  Index lookahead = 1;  ///< how many panels travel while one is multiplied
  std::optional<Collective> collective{};  ///< only on a simulated machine
  Placement placement{};

  constexpr bool operator==(const Plan&) const = default;
};

/// A plan's choices as numbers, to sort plans and to tell how alike they are.
using PlanNumbers = std::array<Index, 15>;

constexpr PlanNumbers numbers_of(const Plan& plan) {
  const auto& [mr, nr, kc, mc, nc] = plan.nest.block;
  const Forks& forks = plan.nest.forks;
  return {static_cast<Index>(plan.algorithm),
          plan.grid.rows,
          plan.layers,
          plan.step.m,
          plan.step.n,
          plan.step.k,
          plan.lookahead,
          static_cast<Index>(plan.collective.value_or(Collective::ring)),
          mr,
          nr,
          kc,
          mc,
          nc,
          static_cast<Index>(plan.nest.order),
          (forks.jc ? 8 : 0) + (forks.ic ? 4 : 0) + (forks.jr ? 2 : 0) + (forks.ir ? 1 : 0)};
}

/// The part of a plan that the user has fixed. A planner chooses the rest.
struct PlanRequest {
  std::optional<Index> mr{}, nr{}, kc{}, mc{}, nc{};
  std::optional<Order> order{};
  std::optional<Forks> forks{};

  // Only on a grid.
  std::optional<Algorithm> algorithm{};
  std::optional<GridShape> grid{};
  std::optional<Index> layers{}, panel{}, lookahead{}, tile_m{}, tile_n{};

  // Only on a simulated machine.
  std::optional<Collective> collective{};
  std::optional<bool> weighted{};
  Placement placement{};

  // Only on the host, without a grid.
  std::optional<Packing> pack{};
  std::optional<TileForm> form{};
  std::optional<bool> transposed{}, buffered{};
  std::optional<Shape> split{};
  std::optional<Index> edge{};

  const std::optional<Index>& step(Dimension axis) const {
    return axis == m_axis ? tile_m : axis == n_axis ? tile_n : panel;
  }
  bool operator==(const PlanRequest&) const = default;
};

/// The most roundings that any term of a k-term sum meets, when each kc block is summed from zero.
constexpr Index summation_depth(Index k, Index kc) { return std::min(k, kc) + ceil_div(k, kc); }

}  // namespace weft
