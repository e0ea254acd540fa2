// The corners of trmm and trsm, for each instruction set. Compiled once for each WEFT_ELEMENT type.
#include <utility>

#include "gemm/kernels/cpu.hpp"
#include "gemm/level3/corner.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/kernels/corner_kernels.cpp"
#include <hwy/foreach_target.h>

#include "gemm/kernels/factor-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {
namespace {

using T = WEFT_ELEMENT;
using R = Real<T>;
using D = hn::ScalableTag<R>;
using V = hn::Vec<D>;

/// Calls `change(columns)` on one vector of rows after another.
template <int Side, class Change>
HWY_INLINE void for_each_vector(const CornerArgs<T>& args, T* entries, Index rows, Change change) {
  const Index stride = args.x_stride * parts_of<T>;
  const bool scales = !equals(args.alpha, 1);
  const auto one_vector = [&](const auto& column, R* x) WEFT_INLINED {
    V columns[Side];
    WEFT_UNROLLED for (int j = 0; j < Side; ++j) columns[j] = column.load(x + j * stride, 0);
    if (scales) {
      WEFT_UNROLLED for (V& one : columns) one = Factor<T, D>(args.alpha).times(one);
    }
    change(columns);
    WEFT_UNROLLED for (int j = 0; j < Side; ++j) column.store(columns[j], x + j * stride, 0);
  };
  R* x = reinterpret_cast<R*>(entries);
  Index left = rows * parts_of<T>;
  for (; left >= lanes_of<D>; left -= lanes_of<D>, x += lanes_of<D>)
    one_vector(Column<D, 2>(2 * lanes_of<D>), x);
  if (left > 0) one_vector(Column<D, 1>(left), x);
}

/// A corner's entries, as factors.
class Entries {
 public:
  HWY_INLINE Entries(const CornerArgs<T>& args, const T* t)
      : t_(t), row_stride_(args.t_row_stride), col_stride_(args.t_col_stride), conjugate_(args.conjugate_t) {}

  HWY_INLINE const T& stored(Index i, Index j) const { return t_[i * row_stride_ + j * col_stride_]; }
  HWY_INLINE Factor<T, D> operator()(Index i, Index j) const { return {stored(i, j), conjugate_}; }

 private:
  const T* t_;
  Index row_stride_;
  Index col_stride_;
  bool conjugate_;
};

template <int Side>
void multiply(const CornerArgs<T>& args, const T* corner, T* entries, Index rows) {
  const Entries t(args, corner);
  const bool unit = args.unit;
  for_each_vector<Side>(args, entries, rows, [&](V* x) WEFT_INLINED {
    WEFT_UNROLLED for (int j = Side - 1; j >= 0; --j) {
      if (!unit) x[j] = t(j, j).times(x[j]);
      WEFT_UNROLLED for (int p = 0; p < j; ++p) x[j] = t(p, j).times_plus(x[p], x[j]);
    }
  });
}

template <int Side>
void solve(const CornerArgs<T>& args, const T* corner, T* entries, Index rows) {
  const Entries t(args, corner);
  const bool unit = args.unit;
  Divisor<T, D> divisors[Side]{};
  if (!unit) {
    WEFT_UNROLLED for (int j = 0; j < Side; ++j) divisors[j] =
        Divisor<T, D>(conjugate_if<T>(args.conjugate_t, D{}, copies_of(D{}, t.stored(j, j))));
  }
  for_each_vector<Side>(args, entries, rows, [&](V* x) WEFT_INLINED {
    WEFT_UNROLLED for (int j = 0; j < Side; ++j) {
      WEFT_UNROLLED for (int p = 0; p < j; ++p) x[j] = t(p, j).times_taken_from(x[p], x[j]);
      if (!unit) x[j] = divisors[j].divide(x[j]);
    }
  });
}

template <int... Sides>
constexpr CornerKernel<T> make_corners(std::integer_sequence<int, Sides...> /*from zero*/) {
  return {{nullptr, &multiply<Sides + 1>...}, {nullptr, &solve<Sides + 1>...}};
}

constexpr CornerKernel<T> corners = make_corners(std::make_integer_sequence<int, max_corner_side<T>>{});

}  // namespace
}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
WEFT_DEFINE_SUPPORTED(CornerKernel<WEFT_ELEMENT>, corners)
#endif
