// Indices, ranges and shapes, and the integer arithmetic on them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace weft {

using Index = std::int64_t;

/// The largest m, n, k or block size that a command or a plan may name.
inline constexpr Index max_extent = (Index{1} << 31) - 1;

inline constexpr Index max_threads = 1024;

constexpr double real(Index value) { return static_cast<double>(value); }

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index unit) { return ceil_div(value, unit) * unit; }

/// The largest multiple of `unit` within `value`, but at least one unit.
constexpr Index whole_units(Index value, Index unit) { return std::max(unit, value / unit * unit); }

/// The step that covers `extent` in as few trips as `limit` allows, evenly, so that no trip is a sliver.
constexpr Index even_step(Index extent, Index limit, Index unit = 1) {
  if (extent <= limit) return std::max<Index>(extent, 1);
  return round_up(ceil_div(extent, ceil_div(extent, whole_units(limit, unit))), unit);
}

struct Range {
  Index begin = 0;
  Index size = 0;

  constexpr Index end() const { return begin + size; }
};

/// The trip that starts at `begin`, of a loop over `extent` by `step`.
constexpr Range trip_at(Index begin, Index step, Index extent) {
  return {begin, std::min(step, extent - begin)};
}

enum Dimension : std::size_t { m_axis, n_axis, k_axis };
inline constexpr std::array dimensions{m_axis, n_axis, k_axis};

/// C is m × n, and each of its entries sums k products.
struct Shape {
  Index m = 0;
  Index n = 0;
  Index k = 0;

  constexpr Index& operator[](Dimension axis) { return axis == m_axis ? m : axis == n_axis ? n : k; }
  constexpr Index operator[](Dimension axis) const { return axis == m_axis ? m : axis == n_axis ? n : k; }
  constexpr Shape transposed() const { return {n, m, k}; }
  constexpr double multiply_adds() const {
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  }
  /// Of A, B and C together.
  constexpr double elements() const {
    const auto area = [](Index rows, Index cols) {
      return static_cast<double>(rows) * static_cast<double>(cols);
    };
    return area(m, k) + area(k, n) + area(m, n);
  }
  constexpr bool operator==(const Shape&) const = default;
};

}  // namespace weft
