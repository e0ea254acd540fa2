// Which node holds which entries of a matrix, and which does which part of the work.
//
// Nodes are numbered along a row of the logical grid, then row by row, then layer by layer.
#pragma once

#include <array>
#include <optional>

#include "distribution/index_map.hpp"
#include "model/plan.hpp"

namespace weft {

/// One direction of a logical grid: its groups have `size` nodes, whose numbers are `stride` apart.
struct Direction {
  Index size = 1;
  Index stride = 1;

  constexpr Index place_of(Index node) const { return node / stride % size; }

  /// The node at `place`, counted round and round, in the group of `node`.
  constexpr Index member(Index node, Index place) const {
    return node + (place % size - place_of(node)) * stride;
  }
  constexpr bool operator==(const Direction&) const = default;
};

/// Indices, dealt along one direction.
struct Deal {
  Deal() = default;
  Deal(IndexMap dealing, Index node_stride)
      : map(std::move(dealing)), stride(map.parts() == 1 ? 1 : node_stride) {}

  /// Elementally.
  explicit Deal(const Direction& along) : Deal(IndexMap(along.size), along.stride) {}

  Direction direction() const { return {map.parts(), stride}; }
  Index part_of(Index node) const { return direction().place_of(node); }
  bool operator==(const Deal&) const = default;

  IndexMap map;
  Index stride = 1;
};

/// One axis of a matrix. Each part of the outer deal is dealt again by the inner one.
struct Axis {
  Axis() = default;
  explicit Axis(Deal first, Deal second = {}) : outer(std::move(first)), inner(std::move(second)) {
    if (outer.map.parts() == 1) std::swap(outer, inner);
  }

  Index parts() const { return outer.map.parts() * inner.map.parts(); }
  Index part_of(Index node) const { return outer.part_of(node) + outer.map.parts() * inner.part_of(node); }

  Index owner(Index index) const {
    if (inner.map.parts() == 1) return outer.map.owner(index);
    return outer.map.owner(index) + outer.map.parts() * inner.map.owner(outer.map.local(index));
  }
  Index local(Index index) const { return inner.map.local(outer.map.local(index)); }
  Index index(Index node, Index local) const {
    return outer.map.index(outer.part_of(node), inner.map.index(inner.part_of(node), local));
  }
  Index count(Index node, Index extent) const {
    return inner.map.count(inner.part_of(node), outer.map.count(outer.part_of(node), extent));
  }
  Index largest_count(Index extent) const { return inner.map.largest_count(outer.map.largest_count(extent)); }

  /// How this axis deals each part of `work` further, if it keeps those parts apart.
  std::optional<Deal> within(const Deal& work) const {
    if (work.map.parts() == 1) return inner.map.parts() == 1 ? std::optional(outer) : std::nullopt;
    return outer == work ? std::optional(inner) : std::nullopt;
  }

  Deal outer;
  Deal inner;
};

struct Layout {
  Axis rows;
  Axis cols;
  std::array<Direction, 2> copies{};  ///< the nodes along these hold the same entries
  bool row_major = false;             ///< how each node stores its share

  Layout transposed() const { return {cols, rows, copies, !row_major}; }
};

/// The operands. A is seen as m × k, B as n × k and C as m × n.
enum class Role { a, b, c };
inline constexpr std::array roles{Role::a, Role::b, Role::c};

template <class T>
struct ByRole : std::array<T, 3> {
  T& operator[](Role role) { return this->data()[static_cast<std::size_t>(role)]; }
  const T& operator[](Role role) const { return this->data()[static_cast<std::size_t>(role)]; }
};

/// The dimensions of an operand's rows and columns, and the one that it lacks.
struct Sides {
  Dimension rows;
  Dimension cols;
  Dimension other;
};

constexpr Sides sides_of(Role role) {
  if (role == Role::a) return {m_axis, k_axis, n_axis};
  return role == Role::b ? Sides{n_axis, k_axis, m_axis} : Sides{m_axis, n_axis, k_axis};
}

constexpr Role stationary(Algorithm algorithm) {
  return algorithm == Algorithm::a ? Role::a : algorithm == Algorithm::b ? Role::b : Role::c;
}

}  // namespace weft
