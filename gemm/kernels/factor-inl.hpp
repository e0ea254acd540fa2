// Multiplying and dividing vectors, real or complex. Complex vectors interleave real and imaginary parts.
// Highway includes this file once for each instruction set.
#if defined(WEFT_FACTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_FACTOR_INL
#undef WEFT_FACTOR_INL
#else
#define WEFT_FACTOR_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <limits>

#include "gemm/kernels/column-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// Negates the imaginary parts.
template <class T, class D>
HWY_INLINE hn::Vec<D> conjugate_if(bool conjugate, D d, hn::Vec<D> x) {
  if constexpr (is_complex<T>) {
    return hn::Xor(x, hn::OddEven(hn::Set(d, conjugate ? -Real<T>{0} : Real<T>{0}), hn::Zero(d)));
  }
  return x;
}

/// Each element's real part, in all of its lanes.
template <class T, class V>
HWY_INLINE V real_parts(V x) {
  if constexpr (is_complex<T>) return hn::DupEven(x);
  return x;
}

template <class D, class T>
HWY_INLINE hn::Vec<D> copies_of(D d, const T& element) {
  if constexpr (is_complex<T>)
    return hn::OddEven(hn::Set(d, std::imag(element)), hn::Set(d, std::real(element)));
  return hn::Set(d, std::real(element));
}

/// Multiplies vectors by one T, or each element by its own.
template <class T, class D>
class Factor {
 public:
  using V = hn::Vec<D>;

  HWY_INLINE explicit Factor(const T& value)
      : real_(hn::Set(D{}, std::real(value))),
        imaginary_(hn::OddEven(hn::Set(D{}, std::imag(value)), hn::Set(D{}, -std::imag(value)))) {}

  HWY_INLINE Factor(const T& value, bool conjugate)
      : real_(hn::Set(D{}, std::real(value))), imaginary_(real_) {
    if constexpr (is_complex<T>) {
      const V signs =
          conjugate_if<T>(conjugate, D{}, hn::Reverse2(D{}, conjugate_if<T>(!conjugate, D{}, hn::Zero(D{}))));
      imaginary_ = hn::Xor(signs, hn::Set(D{}, std::imag(value)));
    }
  }

  HWY_INLINE explicit Factor(V values) : real_(real_parts<T>(values)), imaginary_(values) {
    if constexpr (is_complex<T>) imaginary_ = hn::OddEven(values, hn::Neg(hn::DupOdd(values)));
  }

  HWY_INLINE V times(V x) const {
    if constexpr (is_complex<T>) return hn::MulAdd(real_, x, hn::Mul(imaginary_, hn::Reverse2(D{}, x)));
    return hn::Mul(real_, x);
  }
  HWY_INLINE V times_plus(V x, V y) const {
    if constexpr (is_complex<T>) y = hn::MulAdd(imaginary_, hn::Reverse2(D{}, x), y);
    return hn::MulAdd(real_, x, y);
  }
  HWY_INLINE V times_taken_from(V x, V y) const {
    if constexpr (is_complex<T>) y = hn::NegMulAdd(imaginary_, hn::Reverse2(D{}, x), y);
    return hn::NegMulAdd(real_, x, y);
  }

 private:
  V real_;
  V imaginary_;
};

/// Divides each element by its own divisor, by multiplying. A subnormal one is scaled up first, because its
/// reciprocal would overflow.
template <class T, class D>
class Divisor {
 public:
  using V = hn::Vec<D>;

  Divisor() = default;

  HWY_INLINE explicit Divisor(V values) {
    using Limits = std::numeric_limits<Real<T>>;
    const V one = hn::Set(D{}, 1);
    V size = hn::Abs(values);
    if constexpr (is_complex<T>) size = hn::Max(size, hn::Reverse2(D{}, size));
    boost_ =
        hn::IfThenElse(hn::Lt(size, hn::Set(D{}, Limits::min())), hn::Set(D{}, 1 / Limits::epsilon()), one);
    values = hn::Mul(values, boost_);
    if constexpr (is_complex<T>) {
      const V scale = hn::Div(one, hn::Mul(size, boost_));
      values = hn::Mul(values, scale);
      const V squares = hn::Mul(values, values);
      inverse_ = hn::Mul(conjugate_if<T>(true, D{}, values),
                         hn::Div(scale, hn::Add(squares, hn::Reverse2(D{}, squares))));
    } else {
      inverse_ = hn::Div(one, values);
    }
  }

  HWY_INLINE V divide(V x) const { return Factor<T, D>(inverse_).times(hn::Mul(x, boost_)); }

 private:
  V boost_;
  V inverse_;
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

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
