// Counter-based random numbers: fast enough not to show beside a product, and equal on every platform.
#pragma once

#include <cstdint>
#include <limits>

namespace weft::cli {

/// Draw number `counter` of SplitMix64, started from `key`.
constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t z = key + (counter + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

/// Uniform in [−1, 1).
template <class R>
constexpr R random_unit(std::uint64_t key, std::uint64_t counter) {
  constexpr int digits = std::numeric_limits<R>::digits;
  const std::int64_t whole = static_cast<std::int64_t>(random_bits(key, counter)) >> (63 - digits);
  return static_cast<R>(whole) / static_cast<R>(std::int64_t{1} << digits);
}

}  // namespace weft::cli
