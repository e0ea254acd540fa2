// The one register tile: the micro-kernel for every element type, tile shape, stride and edge.
// Highway includes this file once for each instruction set.
#if defined(WEFT_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_TILE_INL
#undef WEFT_TILE_INL
#else
#define WEFT_TILE_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernel.hpp"
#include "gemm/kernels/column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Hides where a pointer came from. The compiler would otherwise give every column of a wide tile an
/// address register of its own, and run out.
template <class R>
HWY_INLINE R* opaque(R* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

/// Multiplies vectors of T by one T. Complex vectors interleave real and imaginary parts.
template <class T, class D>
class Factor {
 public:
  using V = hn::Vec<D>;

  HWY_INLINE explicit Factor(const T& value)
      : real_(hn::Set(D{}, std::real(value))),
        imaginary_(hn::OddEven(hn::Set(D{}, std::imag(value)), hn::Set(D{}, -std::imag(value)))) {}

  HWY_INLINE V times(V x) const {
    if constexpr (is_complex<T>) return hn::MulAdd(real_, x, hn::Mul(imaginary_, hn::Reverse2(D{}, x)));
    return hn::Mul(real_, x);
  }
  HWY_INLINE V times_plus(V x, V y) const {
    if constexpr (is_complex<T>) y = hn::MulAdd(imaginary_, hn::Reverse2(D{}, x), y);
    return hn::MulAdd(real_, x, y);
  }

 private:
  V real_;
  V imaginary_;
};

/// `Cols` columns of `Vectors` vectors each. A complex tile is a real one of twice the width: it sums A times
/// the real parts of B and A times the imaginary parts apart, and joins them at the end.
template <class T, class D, int Vectors, int Cols>
class Tile {
 public:
  static void run(const TileArgs<T>& args, const T* a, const T* b, T* c, Index rows, Index /*cols*/) {
    Tile tile(rows);
    if (args.prefetch_c) tile.prefetch(reinterpret_cast<R*>(c), args.c_stride * parts);
    tile.accumulate(args, reinterpret_cast<const R*>(a), reinterpret_cast<const R*>(b));
    if constexpr (is_complex<T>) tile.join_parts(args.conjugate_a, args.conjugate_b);
    tile.update(args, reinterpret_cast<R*>(c));
  }

 private:
  using R = Real<T>;
  using V = hn::Vec<D>;
  static constexpr int parts = parts_of<T>;
  static constexpr int group_cols = 4;  // columns of B that share a base pointer
  static constexpr int groups = (Cols + group_cols - 1) / group_cols;

  HWY_INLINE explicit Tile(Index rows) : column_(rows * parts) {
    WEFT_UNROLLED for (auto& part : sum_) {
      WEFT_UNROLLED for (auto& col : part) { WEFT_UNROLLED for (V& sum : col) sum = hn::Zero(D{}); }
    }
  }

  HWY_INLINE void prefetch(const R* c, Index stride) const {
    for (int j = 0; j < Cols; ++j, c += stride) {
      WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) __builtin_prefetch(c + column_.offset(v), 1);
      __builtin_prefetch(c + column_.offset(Vectors - 1) + lanes_of<D> - 1, 1);
    }
  }

  HWY_INLINE void accumulate(const TileArgs<T>& args, const R* a, const R* b) {
    const Index a_step = args.a_step * parts;
    const Index b_step = args.b_step * parts;
    const Index b_stride = args.b_stride * parts;
    const R* group[groups];
    WEFT_UNROLLED for (int g = 0; g < groups; ++g) group[g] = b + b_stride * g * group_cols;
    Index remaining = args.depth;
    do {
      V a_column[Vectors];
      WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) a_column[v] = column_.load(a, v);
      WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
        WEFT_UNROLLED for (int part = 0; part < parts; ++part) {
          const V b_entry = hn::Set(D{}, group[j / group_cols][j % group_cols * b_stride + part]);
          WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) {
            sum_[part][j][v] = hn::MulAdd(a_column[v], b_entry, sum_[part][j][v]);
          }
        }
      }
      a = opaque(a + a_step);
      WEFT_UNROLLED for (const R*& pointer : group) pointer = opaque(pointer + b_step);
    } while (--remaining > 0);
  }

  /// From (ar·br, ai·br) and (ar·bi, ai·bi) to the complex product. Conjugation only changes signs.
  HWY_INLINE void join_parts(bool conjugate_a, bool conjugate_b) {
    const auto sign = [](bool negative) HWY_ATTR { return hn::Set(D{}, negative ? R{-1} : R{1}); };
    const V signs_by_real = hn::OddEven(sign(conjugate_a), sign(false));
    const V signs_by_imaginary = hn::OddEven(sign(conjugate_b), sign(conjugate_a == conjugate_b));
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) {
        const V crossed = hn::Mul(signs_by_imaginary, hn::Reverse2(D{}, sum_[1][j][v]));
        sum_[0][j][v] = hn::MulAdd(signs_by_real, sum_[0][j][v], crossed);
      }
    }
  }

  /// Visits each accumulator with its column of C.
  template <class Visit>
  HWY_INLINE void for_each_sum(R* c, Index stride, Visit visit) {
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) visit(sum_[0][j][v], c, v);
      c = opaque(c + stride);
    }
  }

  /// All of C is read before any is written, because vectors overlap.
  HWY_INLINE void update(const TileArgs<T>& args, R* c) {
    const Index stride = args.c_stride * parts;
    const Factor<T, D> alpha(args.alpha);
    if (args.beta == T{0}) {
      if (args.alpha != T{1}) for_each_sum(c, 0, [&](V& sum, R*, int) HWY_ATTR { sum = alpha.times(sum); });
    } else if (args.beta == T{1}) {
      for_each_sum(c, stride, [&](V& sum, R* column, int v) HWY_ATTR {
        sum = alpha.times_plus(sum, column_.load(column, v));
      });
    } else {
      const Factor<T, D> beta(args.beta);
      for_each_sum(c, stride, [&](V& sum, R* column, int v) HWY_ATTR {
        sum = alpha.times_plus(sum, beta.times(column_.load(column, v)));
      });
    }
    for_each_sum(opaque(c), stride,
                 [&](V& sum, R* column, int v) HWY_ATTR { column_.store(sum, column, v); });
  }

  Column<D, Vectors> column_;
  V sum_[parts][Cols][Vectors];
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
