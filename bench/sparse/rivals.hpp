// Other libraries' sparse products, y ← A·x.
#pragma once

#include <functional>
#include <weft/sparse.hpp>

namespace weft::bench {

template <class T>
using Multiply = std::function<void(const T* x, T* y)>;

/// Row-major, on OpenMP's threads.
template <class T>
Multiply<T> eigen_product(const CsrRef<T, int>& matrix);

/// After mkl_sparse_optimize, with a hint of many calls. `library` is libmkl_rt's handle.
template <class T>
Multiply<T> mkl_product(void* library, const CsrRef<T, int>& matrix);

}  // namespace weft::bench
