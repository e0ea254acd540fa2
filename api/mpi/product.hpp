// What the C++ interface and p?gemm_ share: a product of matrices that lie as the caller has them.
#pragma once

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

/// Collective. `fault` is what this rank has found wrong with its arguments. If any rank has one, or the
/// ranks' calls differ, nothing is touched, and all return the reason.
template <class T>
[[nodiscard]] std::string multiply(Ranks& ranks, const GridShape& grid, const Call<T>& call,
                                   const std::string& fault = {});

}  // namespace weft::mpi
