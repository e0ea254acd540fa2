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

  SweepForm form() const {
    return symmetry != Symmetry::none ? SweepForm::both : is_turned() ? SweepForm::turned : SweepForm::plain;
  }

  /// A sweep finds A·x with x conjugated for A's sake, so its sums may have to be conjugated back.
  bool conjugates_sums() const { return this->a.conjugated != (is_turned() && is_hermitian()); }

  /// Of the whole sweep, but for its memory.
  SweepArgs<T> outline() const {
    const View<const T>& a = this->a;
    const bool turned = is_turned();
    const Index down = symmetry == Symmetry::none ? 0 : (triangle == Triangle::lower) != turned ? 1 : -1;
    return {nullptr,
            turned ? a.cols : a.rows,
            turned ? a.rows : a.cols,
            turned ? a.row_stride : a.col_stride,
            nullptr,
            this->b.row_stride,
            nullptr,
            nullptr,
            nullptr,
            {down == 0 ? 1 : 0, down, -down},
            conjugates_sums() != this->b.conjugated,
            is_hermitian(),
            false};
  }

  /// With no sums yet.
  Sweep<T> sweep() const {
    const SweepArgs<T> args = outline();
    return {form(),
            {this->a.origin, args.rows, args.cols, is_turned() ? this->a.col_stride : this->a.row_stride,
             args.stride},
            form() == SweepForm::turned ? unused_vector<const T> : this->b,
            form() == SweepForm::plain ? unused_vector<const T> : this->b,
            unused_vector<T>,
            unused_vector<T>,
            args.stairs,
            args.conjugate_x,
            args.hermitian};
  }

 private:
  bool is_turned() const { return runs_across() && (!runs_down() || this->a.rows == 1); }
  bool is_hermitian() const { return is_complex<T> && symmetry == Symmetry::hermitian; }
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
  return shape.multiply_adds() * (bytes_of<T> / (is_complex<T> ? 12.0 : 16.0));
}

/// The most roundings that any term of a k-term sum meets, in whatever order.
constexpr Index sweep_depth(Index k) { return k + 2; }

/// The rest of `multiply_vector`.
template <class T>
void multiply_long_vector(const SweepKernel<T>& kernel, const MatVec<T>& product,
                          std::optional<Index> threads);

/// On at most `threads`. It must be sweepable. A small product is one block, and goes straight to the kernel.
template <class T>
[[gnu::always_inline]] inline void multiply_vector(const SweepKernel<T>& kernel, const MatVec<T>& product,
                                                   std::optional<Index> threads) {
  constexpr Index longest = 2048 / bytes_of<T>;
  const auto& [alpha, a, x, beta, y] = static_cast<const Product<T>&>(product);
  if (std::min(a.rows, a.cols) == 0 || std::max(a.rows, a.cols) > longest ||
      a.rows * a.cols > longest * 128 || alpha == T{0} || x.row_stride != 1 || y.row_stride != 1) [[unlikely]]
    return multiply_long_vector<T>(kernel, {{alpha, a, x, beta, y}, product.symmetry, product.triangle},
                                   threads);
  alignas(64) std::array<std::byte, 2 * longest * sizeof(T)> room;
  const SweepForm form = product.form();
  SweepArgs<T> args = product.outline();
  args.a = a.origin.get();
  args.by_col = args.by_row = x.origin.get();
  args.row_sums = reinterpret_cast<T*>(room.data());
  args.col_sums = args.row_sums + (form == SweepForm::both ? round_up(y.rows, 16) : 0);
  std::fill(args.row_sums, args.col_sums + y.rows, T{});
  kernel.by_form[static_cast<std::size_t>(form)](args);
  if (form == SweepForm::both) kernel.finish(1, args.col_sums, false, 1, args.row_sums, y.rows);
  kernel.finish(alpha, args.row_sums, product.conjugates_sums(), beta, y.origin.get(), y.rows);
}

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
