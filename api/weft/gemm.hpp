// Views of matrices, and GEMM.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>

#include "types.hpp"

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

enum class Storage { column_major, row_major };

struct PackedFor {
  bool is_a = true;
  Storage c_storage = Storage::column_major;
};

/// A copy of a matrix, in the order in which the kernels read it. Copies of this share it, and any number of
/// threads may use it at once. Its fields are weft's own.
template <class T>
struct Packed {
  std::shared_ptr<const void> owner;
  const void* packed = nullptr;
  MatrixRef<const T> matrix;
  PackedFor packed_for;
};

/// What `gemm` takes for A and for B: a view, or a packed matrix.
template <class T>
struct Operand {
  Operand(const MatrixRef<const T>& view) : matrix(view) {}
  Operand(const MatrixRef<T>& view) : matrix(view) {}
  Operand(const Packed<T>& copy) : matrix(copy.matrix), packed(copy.packed), packed_for(copy.packed_for) {}

  MatrixRef<const T> matrix;
  const void* packed = nullptr;
  std::optional<PackedFor> packed_for;
};

/// Zero leaves a choice to weft.
struct GemmOptions {
  int threads = 0;  ///< at most this many, but one for each node of a grid
  std::int64_t mr = 0, nr = 0, kc = 0, mc = 0, nc = 0;  ///< block sizes; kc pins the order of summation
  int grid_rows = 0, grid_cols = 0;                     ///< run eSUMMA on this grid of thread groups
};

/// `gemm`: c ← alpha·a·b + beta·c. If beta is zero, c is not read; if alpha is zero, a and b are not. c must
/// overlap neither. Throws std::invalid_argument, with c untouched, if shapes or options are wrong.
///
/// `pack_a`, `pack_b`: pack an operand once, for products whose C is stored as `c_storage` says.
#define WEFT_DECLARE_GEMM(T)                                                                               \
  [[gnu::visibility("default")]] void gemm(Accumulator<T> alpha, const Operand<T>& a, const Operand<T>& b, \
                                           Accumulator<T> beta, const MatrixRef<T>& c,                     \
                                           const GemmOptions& options = {});
#define WEFT_DECLARE(T)                                                                            \
  WEFT_DECLARE_GEMM(T)                                                                             \
  [[gnu::visibility("default")]] Packed<T> pack_a(const MatrixRef<const T>& a, Storage c_storage); \
  [[gnu::visibility("default")]] Packed<T> pack_b(const MatrixRef<const T>& b, Storage c_storage);
WEFT_DECLARE(float)
WEFT_DECLARE(double)
WEFT_DECLARE(std::complex<float>)
WEFT_DECLARE(std::complex<double>)
WEFT_DECLARE_GEMM(f16)
WEFT_DECLARE_GEMM(bf16)
WEFT_DECLARE_GEMM(f128)
#undef WEFT_DECLARE
#undef WEFT_DECLARE_GEMM

}  // namespace weft
