// weft's C++ interface for matrices that are spread over MPI ranks. It needs C++17. docs/mpi.md has examples.
#pragma once

#include <mpi.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

namespace weft {
class Ranks;
}

namespace weft::mpi {

/// How the rows, or the columns, of a matrix are dealt to those of a grid: `block` at a time, round and
/// round. Blocks of 1 are the elemental distribution.
struct Dealing {
  std::int64_t size = 0;
  std::int64_t block = 1;
  int source = 0;                ///< who has the first block; −1 if all have everything
  std::int64_t first_block = 0;  ///< its size, if that is not `block`
};

/// Ranks in rows and columns. Copies share one grid, and only one thread may multiply on it at a time.
class [[gnu::visibility("default")]] Grid {
 public:
  /// Collective. Ranks fill it row by row. A side of 0 is chosen, as near to square as can be. Throws
  /// std::invalid_argument if the sides do not multiply to the number of ranks.
  explicit Grid(MPI_Comm communicator, int rows = 0, int cols = 0);

  int rows() const { return rows_; }
  int cols() const { return cols_; }
  int row() const { return row_; }  ///< of this rank
  int col() const { return col_; }

  /// The rows, or the columns, that this rank has, in the order in which it stores them.
  std::vector<std::int64_t> own_rows(const Dealing& dealing) const;
  std::vector<std::int64_t> own_cols(const Dealing& dealing) const;

  Ranks& ranks() const { return *ranks_; }  ///< weft's own

 private:
  std::shared_ptr<Ranks> ranks_;
  int rows_ = 1, cols_ = 1, row_ = 0, col_ = 0;
};

/// The part of a matrix that a product uses: so many rows and columns, from this entry on.
struct Window {
  std::int64_t row = 0, col = 0, rows = 0, cols = 0;
};

/// A view of a distributed matrix that the caller owns. This rank's share lies column by column at `data`,
/// `leading` apart.
template <class T>
struct MatrixRef {
  T* data = nullptr;
  std::int64_t leading = 0;
  Dealing rows, cols;
  Window window{0, 0, rows.size, cols.size};  ///< of the matrix as it is stored
  bool is_transposed = false;
  bool conjugated = false;
  const Ranks* home = nullptr;  ///< of a `Matrix`: its grid's, so that a mix of grids is caught

  MatrixRef transposed() const {
    return {data, leading, rows, cols, window, !is_transposed, conjugated, home};
  }

  /// The conjugate transpose.
  MatrixRef adjoint() const { return {data, leading, rows, cols, window, !is_transposed, !conjugated, home}; }

  /// `height` × `width` entries of this view, from (`row`, `col`) on.
  MatrixRef block(std::int64_t row, std::int64_t col, std::int64_t height, std::int64_t width) const {
    if (is_transposed) return transposed().block(col, row, width, height).transposed();
    if (row < 0 || col < 0 || height > window.rows - row || width > window.cols - col)
      throw std::invalid_argument(
          "weft::mpi: a block reaches outside its matrix; mend its corner or its size");
    return {data,  leading,    rows, cols, {window.row + row, window.col + col, height, width},
            false, conjugated, home};
  }

  operator MatrixRef<const T>() const {
    return {data, leading, rows, cols, window, is_transposed, conjugated, home};
  }
};

/// A distributed matrix that owns this rank's share, which starts as zeros.
template <class T>
class Matrix {
 public:
  Matrix(const Grid& grid, std::int64_t rows, std::int64_t cols, std::int64_t block = 1)
      : Matrix(grid, Dealing{rows, block}, Dealing{cols, block}) {}

  Matrix(const Grid& grid, const Dealing& rows, const Dealing& cols)
      : grid_(grid),
        rows_(rows),
        cols_(cols),
        own_rows_(grid.own_rows(rows)),
        own_cols_(grid.own_cols(cols)),
        share_(own_rows_.size() * own_cols_.size()) {}

  /// Calls `visit(row, col, entry)` for each entry that this rank has.
  template <class Visit>
  void for_each(Visit&& visit) {
    T* entry = share_.data();
    for (const std::int64_t col : own_cols_) {
      for (const std::int64_t row : own_rows_) visit(row, col, *entry++);
    }
  }

  MatrixRef<T> view() { return view_of(share_.data()); }
  MatrixRef<const T> view() const { return view_of(share_.data()); }

 private:
  template <class U>
  MatrixRef<U> view_of(U* data) const {
    return {data,
            static_cast<std::int64_t>(own_rows_.size()),
            rows_,
            cols_,
            {0, 0, rows_.size, cols_.size},
            false,
            false,
            &grid_.ranks()};
  }

  Grid grid_;
  Dealing rows_, cols_;
  std::vector<std::int64_t> own_rows_, own_cols_;
  std::vector<T> share_;
};

/// The operand that stays where it is, or eSUMMA3D.
enum class Algorithm { automatic, c, a, b, layered };

/// Zero leaves a choice to weft.
struct Options {
  int threads = 0;  ///< at most this many in this rank
  Algorithm algorithm = Algorithm::automatic;
  std::int64_t kc = 0;  ///< pins the order of summation
};

/// Collective: c ← alpha·a·b + beta·c. If beta is zero, c is not read; if alpha is zero, a and b are not. If
/// any rank's arguments are wrong, or the ranks disagree, all throw std::invalid_argument with c untouched.
/// Any other failure ends the job, with a message.
#define WEFT_DECLARE(T)                                                                                \
  [[gnu::visibility("default")]] void gemm(const Grid& grid, T alpha, const MatrixRef<const T>& a,     \
                                           const MatrixRef<const T>& b, T beta, const MatrixRef<T>& c, \
                                           const Options& options = {});
WEFT_DECLARE(float)
WEFT_DECLARE(double)
WEFT_DECLARE(std::complex<float>)
WEFT_DECLARE(std::complex<double>)
#undef WEFT_DECLARE

}  // namespace weft::mpi
