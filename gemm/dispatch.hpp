// Picks the version of a family of kernels for this CPU. A family is a struct of functions, such as
// `Kernel<T>`.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>

namespace weft {

/// One for each instruction set that this CPU has, the fastest first; or one for all.
template <class Family>
std::span<const Family* const> supported();

/// Which of them to use: the fastest, or the one that the WEFT_KERNEL environment variable names.
std::size_t host_level();

template <class Family>
inline constinit std::atomic<const Family*> known_for_host = nullptr;

template <class Family>
[[gnu::cold, gnu::noinline]] const Family& find_for_host() {
  const auto all = supported<Family>();
  return *(known_for_host<Family> = all[std::min(host_level(), all.size() - 1)]);
}

template <class Family>
const Family& for_host() {
  const Family* const known = known_for_host<Family>.load(std::memory_order_relaxed);
  return known != nullptr ? *known : find_for_host<Family>();
}

}  // namespace weft
