// Whether a line is still in a set-associative LRU cache when it is wanted again.
#pragma once

#include <cmath>
#include <numeric>

#include "model/machine.hpp"

namespace weft {

class CacheReuse {
 public:
  explicit CacheReuse(const CacheSpec& cache)
      : ways_(real(cache.ways)),
        way_bytes_(std::max(cache.bytes / cache.ways, cache.line_bytes)),
        line_bytes_(cache.line_bytes) {}

  /// The mean number of lines under `bytes` that start at any multiple of `pitch`.
  double lines_under(Index bytes, Index pitch) const {
    return real(bytes + line_bytes_ - std::gcd(std::gcd(line_bytes_, pitch), bytes)) / real(line_bytes_);
  }

  /// The same for each of many stretches that are `stride` apart, and may share lines.
  double lines_of_each(Index bytes, Index pitch, Index stride) const {
    return std::min(lines_under(bytes, std::gcd(pitch, stride)), real(stride) / real(line_bytes_));
  }

  // How many lines something has in each set that it uses.
  double load(double bytes) const { return bytes / real(way_bytes_); }
  double load(double lines, Index stride) const {
    return lines * real(std::max(std::gcd(stride, way_bytes_), line_bytes_)) / real(way_bytes_);
  }

  /// The share of a region's lines that are gone, once all of it and two others have been used. Each has its
  /// load rounded up in some sets and down in the rest.
  double evicted(double own, double first, double second) const {
    if (own + first + second + 3 <= ways_ || own <= 0) return 0;
    const double spare = ways_ - std::floor(own) - std::floor(first) - std::floor(second);
    if (spare < 0) return 1;
    const double x = (own - std::floor(own)) * std::ceil(own) / own;  // fuller sets hold more of it
    const double y = first - std::floor(first);
    const double z = second - std::floor(second);
    if (spare == 0) return 1 - (1 - x) * (1 - y) * (1 - z);
    return spare == 1 ? x * y + x * z + y * z - 2 * x * y * z : spare == 2 ? x * y * z : 0;
  }

 private:
  double ways_;
  Index way_bytes_;
  Index line_bytes_;
};

}  // namespace weft
