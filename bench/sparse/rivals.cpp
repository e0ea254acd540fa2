#include "bench/sparse/rivals.hpp"

#include <dlfcn.h>

#include <Eigen/SparseCore>

#include "model/dtype.hpp"

namespace weft::bench {
namespace {

// From mkl_spblas.h.
constexpr int zero_based = 0;
constexpr int non_transposed = 10;
struct Description {
  int general = 20, mode = 0, diagonal = 0;
};

template <class... Arguments>
void call(void* function, Arguments... arguments) {
  if (function == nullptr || reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) != 0)
    throw std::runtime_error("a call of MKL failed");
}

}  // namespace

template <class T>
Multiply<T> eigen_product(const CsrRef<T, int>& matrix) {
  return [matrix](const T* x, T* y) {
    const Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> a(
        matrix.rows, matrix.cols, matrix.row_starts[matrix.rows], matrix.row_starts, matrix.columns,
        matrix.values);
    Eigen::Map<Eigen::VectorX<T>>(y, matrix.rows).noalias() =
        a * Eigen::Map<const Eigen::VectorX<T>>(x, matrix.cols);
  };
}

template <class T>
Multiply<T> mkl_product(void* library, const CsrRef<T, int>& matrix) {
  const std::string typed =
      std::string("mkl_sparse_") + "sdcz"[std::ranges::find(dtypes, dtype_of<T>) - dtypes.begin()];
  void* created = nullptr;
  call(dlsym(library, (typed + "_create_csr").c_str()), &created, zero_based, static_cast<int>(matrix.rows),
       static_cast<int>(matrix.cols), matrix.row_starts, matrix.row_starts + 1, matrix.columns,
       matrix.values);
  const std::shared_ptr<void> handle(created,
                                     reinterpret_cast<int (*)(void*)>(dlsym(library, "mkl_sparse_destroy")));
  call(dlsym(library, "mkl_sparse_set_mv_hint"), created, non_transposed, Description{}, 100000);
  call(dlsym(library, "mkl_sparse_optimize"), created);
  return [handle, multiply = dlsym(library, (typed + "_mv").c_str())](const T* x, T* y) {
    call(multiply, non_transposed, T{1}, handle.get(), Description{}, x, T{0}, y);
  };
}

#define WEFT_INSTANTIATE(T)                                  \
  template Multiply<T> eigen_product(const CsrRef<T, int>&); \
  template Multiply<T> mkl_product(void*, const CsrRef<T, int>&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::bench
