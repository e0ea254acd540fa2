// gemv, symv and hemv on the host.
#pragma once

#include <optional>

#include "gemm/kernel.hpp"
#include "gemm/vector/sweep.hpp"

namespace weft {

enum class Symmetry { none, symmetric, hermitian };

/// A product whose b and c are single columns: x and y.
template <class T>
struct MatVec : Product<T> {
  Symmetry symmetry = Symmetry::none;
  Triangle triangle = Triangle::lower;  ///< the one that is read, if there is a symmetry

  /// Whether A's entries are adjacent one way or the other, as a sweep needs.
  bool is_sweepable() const { return runs_down() || runs_across(); }

  /// With no sums yet. It finds A·x with x conjugated for A's sake, so its sums are conjugated as its `a` is.
  Sweep<T> sweep() const {
    const bool turned = runs_across() && (!runs_down() || this->a.rows == 1);
    const bool hermitian = is_complex<T> && symmetry == Symmetry::hermitian;
    const View<const T> stored = !turned ? this->a : hermitian ? this->a.adjoint() : this->a.transposed();
    const bool whole = symmetry == Symmetry::none;
    const SweepForm form = !whole ? SweepForm::both : turned ? SweepForm::turned : SweepForm::plain;
    return {form,
            stored,
            form == SweepForm::turned ? unused_vector<const T> : this->b,
            form == SweepForm::plain ? unused_vector<const T> : this->b,
            unused_vector<T>,
            unused_vector<T>,
            whole ? Stairs{} : Stairs::of_triangle((triangle == Triangle::lower) != turned),
            stored.conjugated != this->b.conjugated,
            hermitian};
  }

 private:
  bool runs_down() const { return this->a.row_stride == 1 || this->a.rows == 1; }
  bool runs_across() const { return this->a.col_stride == 1 || this->a.cols == 1; }
};

/// A GEMM whose m or n is 1, if a sweep can do it.
template <class T>
std::optional<MatVec<T>> as_matvec(const Product<T>& product) {
  if (product.c.rows != 1 && product.c.cols != 1) return {};
  const MatVec<T> matvec{product.c.cols == 1 ? product : product.transposed()};
  return matvec.is_sweepable() ? std::optional(matvec) : std::nullopt;
}

/// Of the same instruction set. Null for another library's kernel.
template <class T>
const SweepKernel<T>* sweeps_beside(const Kernel<T>& kernel) {
  const auto all = supported_kernels<T>();
  const auto level = static_cast<std::size_t>(std::ranges::find(all, &kernel) - all.begin());
  return level < all.size() ? supported<SweepKernel<T>>()[level] : nullptr;
}

/// Whether a GEMM on this kernel is left to gemv, if no plan is asked for.
template <class T>
bool is_matvec(const Kernel<Accumulator<T>>& kernel, const Product<T>& product) {
  if constexpr (is_blas_type<T>) return as_matvec(product) && sweeps_beside(kernel) != nullptr;
  return false;
}

/// About how many cycles one core needs.
template <class T>
double sweep_cycles(const Shape& shape) {
  return shape.multiply_adds() * (bytes_of<T> / 16.0);
}

/// The most roundings that any term of a k-term sum meets, in whatever order.
constexpr Index sweep_depth(Index k) { return k + 2; }

/// On at most `threads`. It must be sweepable.
template <class T>
void multiply_vector(const SweepKernel<T>& kernel, const MatVec<T>& product, std::optional<Index> threads);

/// For a GEMM that `is_matvec`.
template <class T>
void multiply_as_matvec(const Kernel<Accumulator<T>>& kernel, const Product<T>& product,
                        std::optional<Index> threads) {
  if constexpr (is_blas_type<T>) multiply_vector(*sweeps_beside(kernel), *as_matvec(product), threads);
}

/// With any strides.
template <class T>
void multiply_vector(const MatVec<T>& product, std::optional<Index> threads);

}  // namespace weft
