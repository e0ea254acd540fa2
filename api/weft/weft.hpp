// weft's C++ interface. It needs C++17. docs/library.md has examples.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#define WEFT_API __attribute__((visibility("default")))

namespace weft {

/// A view of a matrix that the caller owns: entry (i, j) is `data[i * row_stride + j * col_stride]`.
template <class T>
struct MatrixRef {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t row_stride = 0;
  std::int64_t col_stride = 0;
  bool conjugated = false;

  MatrixRef transposed() const { return {data, cols, rows, col_stride, row_stride, conjugated}; }

  /// The conjugate transpose.
  MatrixRef adjoint() const { return {data, cols, rows, col_stride, row_stride, !conjugated}; }

  operator MatrixRef<const T>() const { return {data, rows, cols, row_stride, col_stride, conjugated}; }
};

/// `leading` is the distance between rows; 0 means that they are adjacent.
template <class T>
MatrixRef<T> row_major(T* data, std::int64_t rows, std::int64_t cols, std::int64_t leading = 0) {
  return {data, rows, cols, leading == 0 ? cols : leading, 1};
}

/// `leading` is the distance between columns; 0 means that they are adjacent.
template <class T>
MatrixRef<T> column_major(T* data, std::int64_t rows, std::int64_t cols, std::int64_t leading = 0) {
  return row_major(data, cols, rows, leading).transposed();
}

/// Zero leaves a choice to weft.
struct GemmOptions {
  int threads = 0;                                      ///< at most this many
  std::int64_t mr = 0, nr = 0, kc = 0, mc = 0, nc = 0;  ///< block sizes; kc pins the order of summation
  int grid_rows = 0, grid_cols = 0;                     ///< run eSUMMA on this grid of thread groups
};

/// c ← alpha·a·b + beta·c. If beta is zero, c is not read; if alpha is zero, a and b are not. c must overlap
/// neither. Throws std::invalid_argument, with c untouched, if shapes or options are wrong.
WEFT_API void gemm(float alpha, const MatrixRef<const float>& a, const MatrixRef<const float>& b, float beta,
                   const MatrixRef<float>& c, const GemmOptions& options = {});
WEFT_API void gemm(double alpha, const MatrixRef<const double>& a, const MatrixRef<const double>& b,
                   double beta, const MatrixRef<double>& c, const GemmOptions& options = {});
WEFT_API void gemm(std::complex<float> alpha, const MatrixRef<const std::complex<float>>& a,
                   const MatrixRef<const std::complex<float>>& b, std::complex<float> beta,
                   const MatrixRef<std::complex<float>>& c, const GemmOptions& options = {});
WEFT_API void gemm(std::complex<double> alpha, const MatrixRef<const std::complex<double>>& a,
                   const MatrixRef<const std::complex<double>>& b, std::complex<double> beta,
                   const MatrixRef<std::complex<double>>& c, const GemmOptions& options = {});

}  // namespace weft
