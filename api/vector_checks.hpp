// What the C++ interface checks of a matrix-vector product, dense or sparse.
#pragma once

#include <weft/vector.hpp>

#include "gemm/view.hpp"
#include "model/error.hpp"

namespace weft {

template <class T>
View<T> view_of(const VectorRef<T>& vector) {
  return {{vector.data}, vector.size, 1, vector.stride};
}

/// Nothing for 0. Throws InputError.
inline std::optional<Index> checked_threads(std::string_view routine, int threads) {
  if (threads < 0 || threads > max_threads) [[unlikely]]
    throw InputError("weft::{}: threads is {}; give 1 to {}, or 0 to leave it to weft", routine, threads,
                     max_threads);
  return threads == 0 ? std::nullopt : std::optional<Index>(threads);
}

/// For a matrix of `rows` × `cols`. Throws InputError.
template <class T>
void check_vectors(std::string_view routine, Index rows, Index cols, T alpha, const VectorRef<const T>& x,
                   const VectorRef<T>& y) {
  if (rows < 0 || cols < 0 || x.size != cols || y.size != rows) [[unlikely]] {
    throw InputError("weft::{}: A is {}x{}, x has {} entries and y {}; they must be MxN, N and M", routine,
                     rows, cols, x.size, y.size);
  }
  if (rows > 0 && (y.data == nullptr || (x.data == nullptr && cols > 0 && alpha != T{0}))) [[unlikely]]
    throw InputError("weft::{}: a vector has entries but no data; pass its address", routine);
  if (rows > 1 && y.stride == 0) [[unlikely]]
    throw InputError("weft::{}: y has a stride of zero, so its entries overlap; give its real stride",
                     routine);
  if (rows > 0 && cols > 0 && x.data == y.data && alpha != T{0}) [[unlikely]]
    throw InputError("weft::{}: x and y are one vector; give y memory of its own", routine);
}

}  // namespace weft
