// Each routine's arguments, listed once, and the conventions by which they are passed.
//
// An entry point names its convention `Way`, then expands the list three times: for its parameters, to read
// them into a `Call`, and to find a bad one's position.
#pragma once

#include <initializer_list>
#include <string_view>

#include "api/blas/call.hpp"

// clang-format off
#define WEFT_FULL_UPDATE(X) X(alpha), X(a), X(lda), X(b), X(ldb), X(beta), X(c), X(ldc)
#define WEFT_LIST_gemm(X) X(trans_a), X(trans_b), X(m), X(n), X(k), WEFT_FULL_UPDATE(X)
#define WEFT_LIST_gemmt(X) X(uplo), X(trans_a), X(trans_b), X(n), X(k), WEFT_FULL_UPDATE(X)
#define WEFT_LIST_symm(X) X(side), X(uplo), X(m), X(n), WEFT_FULL_UPDATE(X)
#define WEFT_LIST_syrk(X) X(uplo), X(trans_a), X(n), X(k), X(alpha), X(a), X(lda), X(beta), X(c), X(ldc)
#define WEFT_LIST_syr2k(X) X(uplo), X(trans_a), X(n), X(k), WEFT_FULL_UPDATE(X)
#define WEFT_LIST_trmm(X) X(side), X(uplo), X(trans_a), X(diag), X(m), X(n), X(alpha), X(a), X(lda), X(c), X(ldc)
#define WEFT_LIST_potrf(X) X(uplo), X(n), X(c), X(ldc)
#define WEFT_LIST_potrs(X) X(uplo), X(m), X(n), X(a), X(lda), X(c), X(ldc)
#define WEFT_LIST_getrf(X) X(m), X(n), X(c), X(ldc), X(pivots)
#define WEFT_LIST_getrs(X) X(trans_a), X(m), X(n), X(a), X(lda), X(pivots), X(c), X(ldc)
#define WEFT_LIST_hemm WEFT_LIST_symm
#define WEFT_LIST_herk WEFT_LIST_syrk
#define WEFT_LIST_her2k WEFT_LIST_syr2k
#define WEFT_LIST_trsm WEFT_LIST_trmm

/// These expand `X(letter, type, routine)`.
#define WEFT_IN_COMPLEX_TYPES(X, routine) X(c, c32, routine) X(z, c64, routine)
#define WEFT_IN_BLAS_TYPES(X, routine) X(s, float, routine) X(d, double, routine) WEFT_IN_COMPLEX_TYPES(X, routine)
#define WEFT_IN_OTHER_TYPES(X, routine) X(h, f16, routine) X(b, bf16, routine) X(q, f128, routine)
#define WEFT_REST_OF_LEVEL_3(X)                                                                   \
  WEFT_IN_BLAS_TYPES(X, gemmt) WEFT_IN_BLAS_TYPES(X, symm) WEFT_IN_BLAS_TYPES(X, syrk)            \
  WEFT_IN_BLAS_TYPES(X, syr2k) WEFT_IN_BLAS_TYPES(X, trmm) WEFT_IN_BLAS_TYPES(X, trsm)            \
  WEFT_IN_COMPLEX_TYPES(X, hemm) WEFT_IN_COMPLEX_TYPES(X, herk) WEFT_IN_COMPLEX_TYPES(X, her2k)
// clang-format on

#define WEFT_PARAMETER(name) Way::Parameter<Field::name> name
#define WEFT_READ(name) call.name = way.read<Field::name>(name)
#define WEFT_FIELD(name) Field::name
#define WEFT_EXPORTED extern "C" [[gnu::visibility("default")]]

namespace weft::blas {

/// Counting from 1. The layout comes just before the list.
inline int position_of(Field field, std::initializer_list<Field> list) {
  return field == Field::layout ? 0 : 1 + static_cast<int>(std::ranges::find(list, field) - list.begin());
}

constexpr bool is_option(Field field) { return field <= Field::diag; }
constexpr bool is_size(Field field) { return field >= Field::m && field <= Field::ldc; }
constexpr bool is_scalar(Field field) { return field == Field::alpha || field == Field::beta; }

/// What a field's values are, whatever the convention.
template <Routine R, class T, class Int, Field F>
using Value = std::conditional_t<
    is_option(F), int,
    std::conditional_t<
        is_size(F), Int,
        std::conditional_t<
            is_scalar(F),
            std::conditional_t<R == Routine::herk || (R == Routine::her2k && F == Field::beta), Real<T>,
                               Accumulator<T>>,
            std::conditional_t<F == Field::pivots, int, std::conditional_t<F == Field::c, T, const T>>>>>;

/// C has no name for some types.
template <class V>
using Pointee = std::conditional_t<std::is_same_v<const V, const float> ||
                                       std::is_same_v<const V, const double> || std::is_integral_v<V>,
                                   V, std::conditional_t<std::is_const_v<V>, const void, void>>;

/// Everything by address, and options as letters.
template <Routine R, class T, class Int>
struct FortranWay {
  template <Field F, class V = Value<R, T, Int, F>>
  using Parameter =
      std::conditional_t<is_option(F), const char*, std::conditional_t<F == Field::c, V*, const V*>>;

  template <Field F>
  static auto read(Parameter<F> parameter) {
    if constexpr (is_option(F)) {
      static constexpr auto options = F == Field::side   ? by_letter("LR", left)
                                      : F == Field::uplo ? by_letter("UL", upper)
                                      : F == Field::diag ? by_letter("NU", non_unit)
                                                         : by_letter("NTC", no_trans);
      return int{options[static_cast<unsigned char>(*parameter)]};
    } else if constexpr (is_size(F) || is_scalar(F)) {
      return *parameter;
    } else {
      return Places<Value<R, T, Int, F>>{parameter};
    }
  }

 private:
  static constexpr std::array<std::uint8_t, 256> by_letter(std::string_view capitals, int first) {
    std::array<std::uint8_t, 256> options{};
    for (const char capital : capitals)
      options[capital] = options[capital - 'A' + 'a'] = static_cast<std::uint8_t>(first++);
    return options;
  }
};

/// As CBLAS: scalars by value, if C has a name for their type.
template <Routine R, class T, class Int>
struct CWay {
  template <Field F, class V = Value<R, T, Int, F>>
  using Parameter = std::conditional_t<(F >= Field::a), Pointee<V>*,
                                       std::conditional_t<std::is_void_v<Pointee<V>>, const void*, V>>;

  template <Field F, class V = Value<R, T, Int, F>>
  static auto read(Parameter<F> parameter) {
    if constexpr (F >= Field::a) {
      return Places<V>{static_cast<V*>(parameter)};
    } else if constexpr (std::is_void_v<Pointee<V>>) {
      return *static_cast<const V*>(parameter);
    } else {
      return parameter;
    }
  }
};

/// Arrays, with a value for each group and a matrix for each problem.
template <Routine R, class T, class Int>
struct GroupedWay {
  template <Field F, class V = Value<R, T, Int, F>>
  using Parameter = std::conditional_t<(F >= Field::a), Pointee<V>* const*, const Pointee<V>*>;

  template <Field F, class V = Value<R, T, Int, F>>
  auto read(Parameter<F> parameter) const {
    if constexpr (F >= Field::a) {
      return Places<V>{
          .list = parameter == nullptr ? nullptr : reinterpret_cast<V* const*>(parameter) + first_of_group};
    } else {
      return static_cast<const V*>(parameter)[group];
    }
  }

  Index group;
  Index first_of_group;
};

}  // namespace weft::blas
