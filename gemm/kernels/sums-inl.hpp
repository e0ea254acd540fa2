// A tile's accumulators, and how they are added to C.
// Highway includes this file once for each instruction set.
#if defined(WEFT_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_SUMS_INL
#undef WEFT_SUMS_INL
#else
#define WEFT_SUMS_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernel.hpp"
#include "gemm/kernels/factor-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// The compiler would otherwise load a vector again for each of a few uses, and each may straddle two lines.
template <class V>
HWY_INLINE V in_register(V vector) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

/// `Cols` columns of `Vectors` vectors each. A complex tile is a real one of twice the width: it sums A times
/// the real parts of B and A times the imaginary parts apart, and joins them at the end.
template <class T, class D, int Vectors, int Cols>
struct Sums {
  using R = Real<T>;
  using V = hn::Vec<D>;
  static constexpr int parts = parts_of<T>;

  HWY_INLINE Sums() {
    WEFT_UNROLLED for (auto& part : at) {
      WEFT_UNROLLED for (auto& col : part) { WEFT_UNROLLED for (V& sum : col) sum = hn::Zero(D{}); }
    }
  }

  /// From (ar·br, ai·br) and (ar·bi, ai·bi) to the complex product. Conjugation only changes signs.
  HWY_INLINE void join_parts(const TileArgs<T>& args) {
    if constexpr (is_complex<T>) {
      const auto sign = [](bool negative) WEFT_INLINED { return hn::Set(D{}, negative ? -R{0} : R{0}); };
      const V by_real = hn::OddEven(sign(args.conjugate_a), sign(false));
      const V by_imaginary = hn::OddEven(sign(args.conjugate_b), sign(args.conjugate_a == args.conjugate_b));
      WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
        WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) {
          at[0][j][v] =
              hn::Add(hn::Xor(by_real, at[0][j][v]), hn::Xor(by_imaginary, hn::Reverse2(D{}, at[1][j][v])));
        }
      }
    }
  }

  template <class Rows>
  HWY_INLINE void update(const TileArgs<T>& args, const Rows& column, R* c) {
    const Index stride = args.c_stride * parts;
    const Factor<T, D> alpha(args.alpha);
    if (is_complex<T> && equals(args.beta, 1) && equals(args.alpha, 1)) {
      return write(column, c, stride, [&](V sum, const R* old, int v) WEFT_INLINED {
        return hn::Add(sum, column.load(old, v));
      });
    }
    if (equals(args.beta, 1)) {
      return write(column, c, stride, [&](V sum, const R* old, int v) WEFT_INLINED {
        return alpha.times_plus(sum, column.load(old, v));
      });
    }
    if (!equals(args.beta, 0)) {
      const Factor<T, D> beta(args.beta);
      return write(column, c, stride, [&](V sum, const R* old, int v) WEFT_INLINED {
        return alpha.times_plus(sum, beta.times(column.load(old, v)));
      });
    }
    if (!equals(args.alpha, 1)) {
      WEFT_UNROLLED for (auto& col : at[0]) { WEFT_UNROLLED for (V& sum : col) sum = alpha.times(sum); }
    }
    write(column, c, stride, [](V sum, const R* /*old*/, int /*v*/) WEFT_INLINED { return sum; });
  }

  V at[parts][Cols][Vectors];

 private:
  /// A column is read whole before it is written, because its vectors overlap. Masked vectors overlap the
  /// next column too, and a load that followed such a store would stall, so then all are read first.
  template <class Rows, class Result>
  HWY_INLINE void write(const Rows& column, R* c, Index stride, Result result) {
    constexpr int batch = std::max(1, Vectors == 1 ? Cols : 0);
    WEFT_UNROLLED for (int first = 0; first < Cols; first += batch) {
      const R* old = c;
      WEFT_UNROLLED for (int j = first; j < first + batch; ++j) {
        if (j > first) old = opaque(old + stride);
        WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) at[0][j][v] = result(at[0][j][v], old, v);
      }
      WEFT_UNROLLED for (int j = first; j < first + batch; ++j) {
        WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) column.store(at[0][j][v], c, v);
        if (j + 1 < Cols) c = opaque(c + stride);
      }
    }
  }
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
