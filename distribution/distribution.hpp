// A product's division among the nodes, and where its operands start.
#pragma once

#include "distribution/balance.hpp"
#include "distribution/layout.hpp"

namespace weft {

/// What a planner needs to know of a product.
struct Task {
  Dtype dtype;
  Shape shape;
  bool reads_c = false;
  bool a_is_transposed = false;  ///< as it is stored
  bool b_is_transposed = false;
  bool beta_is_one = false;
};

/// The part of a plan that decides the distribution.
struct Outline {
  Algorithm algorithm = Algorithm::c;
  GridShape grid;
  Index layers = 1;
};

struct Distribution {
  /// A node does the multiply-adds whose m, n and k are all dealt to it.
  std::array<Deal, 3> work;

  /// An operand without a home is in a memory that all nodes reach, and each fetches just what it needs.
  ByRole<std::optional<Layout>> homes;

  /// A node sees only its share of each operand, and works on it where it lies. Otherwise its views are of
  /// the whole matrices.
  bool in_place = false;

  /// On unequal nodes.
  std::optional<Balance> balance;

  Index nodes() const {
    return work[m_axis].map.parts() * work[n_axis].map.parts() * work[k_axis].map.parts();
  }

  /// Where on the machine a node of the logical grid is.
  Index rank_of(Index node) const { return balance ? balance->ranks[node] : node; }

  Shape share_of(Index node, const Shape& shape) const;

  /// The most that any node has of each dimension.
  Shape largest_share(const Shape& shape) const;
};

/// The operands that `placed` names start as they are stored, elementally over the logical grid. `balance`
/// weights the deals.
Distribution distribute_elementally(const Outline& outline, const Task& task, const Placement& placed,
                                    std::optional<Balance> balance = {});

/// For operands that lie as the caller has them. The work follows the stationary
/// operand's layout.
Distribution distribute_around(Role still, const ByRole<Layout>& homes, const Shape& shape);

/// The same, but the work is divided afresh over a logical grid, and every operand moves.
Distribution distribute_afresh(const Outline& outline, const ByRole<Layout>& homes, const Shape& shape);

}  // namespace weft
