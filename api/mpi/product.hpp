// What the C++ interface and p?gemm_ share: a product of matrices that lie as the caller has them.
#pragma once

#include <functional>
#include <weft/mpi.hpp>

#include "distribution/mpi/ranks.hpp"

namespace weft::mpi {

IndexMap map_of(const Dealing& dealing, Index parts);

/// How many of the indices below `extent` the grid's row or column `place` has.
inline Index count_of(const Dealing& dealing, Index parts, Index place, Index extent) {
  return dealing.source < 0 ? extent : map_of(dealing, parts).count(place, extent);
}

template <class T>
struct Call {
  T alpha;
  MatrixRef<const T> a;
  MatrixRef<const T> b;
  T beta;
  MatrixRef<T> c;
  Options options{};
};

/// Of everything that must be the same on all ranks.
template <class T>
std::uint64_t fingerprint(const GridShape& grid, const Call<T>& call);

inline constexpr std::string_view calls_differ =
    "the ranks' calls differ in a size, an offset, a block size or another global argument; give all ranks "
    "the same";

/// If the product is best done without messages, does this rank's part of it and returns true.
template <class T>
bool multiply_if_local(const GridShape& grid, Index rank, const Call<T>& call);

/// Collective. Calls `agree` after planning, and before anything is sent or touched. A failure ends the job.
template <class T>
void multiply(Ranks& ranks, const GridShape& grid, const Call<T>& call, const std::function<void()>& agree);

}  // namespace weft::mpi
