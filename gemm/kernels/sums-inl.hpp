// A tile's accumulators, and how they are added to C.
// Highway includes this file once for each instruction set.
#if defined(WEFT_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_SUMS_INL
#undef WEFT_SUMS_INL
#else
#define WEFT_SUMS_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "gemm/kernel.hpp"
#include "gemm/kernels/column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Hides where a pointer came from. The compiler would otherwise give every column of a wide tile an
/// address register of its own, and run out.
template <class R>
HWY_INLINE R* opaque(R* pointer) {
  asm volatile("" : "+r"(pointer));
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

/// Compares bits, which is quicker than comparing numbers and raises no flag. Either zero is zero.
template <class T>
HWY_INLINE bool equals(const T& value, Real<T> real) {
  using Bits = hwy::MakeUnsigned<Real<T>>;
  const auto differs = [](Real<T> x, Real<T> y) {
    return y == 0 ? Bits(std::bit_cast<Bits>(x) << 1) != 0 : std::bit_cast<Bits>(x) != std::bit_cast<Bits>(y);
  };
  return !differs(std::real(value), real) && !differs(std::imag(value), 0);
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
      WEFT_UNROLLED for (auto& col : part) {
        WEFT_UNROLLED for (V& sum : col) sum = hn::Zero(D{});
      }
    }
  }

  /// From (ar·br, ai·br) and (ar·bi, ai·bi) to the complex product. Conjugation only changes signs.
  HWY_INLINE void join_parts(const TileArgs<T>& args) {
    if constexpr (is_complex<T>) {
      const auto sign = [](bool negative) HWY_ATTR { return hn::Set(D{}, negative ? R{-1} : R{1}); };
      const V by_real = hn::OddEven(sign(args.conjugate_a), sign(false));
      const V by_imaginary = hn::OddEven(sign(args.conjugate_b), sign(args.conjugate_a == args.conjugate_b));
      WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
        WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) {
          at[0][j][v] = hn::MulAdd(by_real, at[0][j][v], hn::Mul(by_imaginary, hn::Reverse2(D{}, at[1][j][v])));
        }
      }
    }
  }

  /// All of C is read before any is written, because vectors overlap.
  HWY_INLINE void update(const TileArgs<T>& args, const Column<D, Vectors>& column, R* c) {
    const Index stride = args.c_stride * parts;
    const Factor<T, D> alpha(args.alpha);
    if (equals(args.beta, 0)) {
      if (!equals(args.alpha, 1)) for_each([&](V& sum) HWY_ATTR { sum = alpha.times(sum); });
    } else if (equals(args.beta, 1)) {
      for_each(c, stride, [&](V& sum, R* c_column, int v) HWY_ATTR {
        sum = alpha.times_plus(sum, column.load(c_column, v));
      });
    } else {
      const Factor<T, D> beta(args.beta);
      for_each(c, stride, [&](V& sum, R* c_column, int v) HWY_ATTR {
        sum = alpha.times_plus(sum, beta.times(column.load(c_column, v)));
      });
    }
    for_each(c, stride, [&](V& sum, R* c_column, int v) HWY_ATTR { column.store(sum, c_column, v); });
  }

  V at[parts][Cols][Vectors];

 private:
  template <class Visit>
  HWY_INLINE void for_each(Visit visit) {
    WEFT_UNROLLED for (auto& col : at[0]) {
      WEFT_UNROLLED for (V& sum : col) visit(sum);
    }
  }

  /// Visits each accumulator with its column of C.
  template <class Visit>
  HWY_INLINE void for_each(R* c, Index stride, Visit visit) {
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      if (j > 0) c = opaque(c + stride);
      WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) visit(at[0][j][v], c, v);
    }
  }
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
