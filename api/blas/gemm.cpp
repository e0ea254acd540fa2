// ?gemm_ and cblas_?gemm, and their twins with 64-bit integers.
#include "gemm/gemm.hpp"

#include "api/blas/errors.hpp"

namespace weft::blas {
namespace {

// CBLAS's own numbers.
enum Layout : int { row_major = 101, column_major = 102 };
enum Op : int { no_trans = 111, trans = 112, conj_trans = 113 };

constexpr bool is_valid(int op) { return op >= no_trans && op <= conj_trans; }

constexpr int op_of(char letter) {
  const int lower = letter | 0x20;
  return lower == 'n' ? no_trans : lower == 't' ? trans : lower == 'c' ? conj_trans : 0;
}

/// A column-major call.
template <class T>
struct Call {
  int op_a, op_b;
  Index m, n, k;
  const T* alpha;
  const T* a;
  Index lda;
  const T* b;
  Index ldb;
  const T* beta;
  T* c;
  Index ldc;

  /// Where the first bad argument stands in a Fortran call, or 0. `by_rows` says how the matrices lie.
  [[gnu::always_inline]] int bad_position(bool by_rows) const {
    const auto too_short = [](Index leading, Index length) { return leading < std::max<Index>(length, 1); };
    if (!is_valid(op_a)) return 1;
    if (!is_valid(op_b)) return 2;
    if (m < 0) return 3;
    if (n < 0) return 4;
    if (k < 0) return 5;
    if (too_short(lda, (op_a == no_trans) != by_rows ? m : k)) return 8;
    if (too_short(ldb, (op_b == no_trans) != by_rows ? k : n)) return 10;
    return too_short(ldc, by_rows ? n : m) ? 13 : 0;
  }

  /// A row-major product is the column-major product of the transposes.
  [[gnu::always_inline]] Call swapped() const { return {op_b, op_a, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc}; }

  [[gnu::always_inline]] Product<T> product() const {
    const auto operand = [](int op, const T* data, Index rows, Index cols, Index leading) {
      return View<const T>{{data}, rows, cols, op == no_trans ? 1 : leading, op == no_trans ? leading : 1,
                           is_complex<T> && op == conj_trans};
    };
    return {*alpha, operand(op_a, a, m, k, lda), operand(op_b, b, k, n, ldb), *beta, {{c}, m, n, 1, ldc}};
  }

  [[gnu::always_inline]] void run() const {
    // Two copies, so that the small one never needs an address and stays in registers.
    if (is_small(product())) [[likely]] {
      multiply_small(host_kernel<T>(), product());
    } else if (m > 0 && n > 0) {
      multiply_planned(product());
    }
  }
};

template <class T, class Int>
[[gnu::always_inline]] inline void fortran_gemm(const char* name, const Call<T>& call) {
  if (const int position = call.bad_position(false); position != 0) [[unlikely]] {
    return report_fortran(name, position, sizeof(Int) == 8);
  }
  call.run();
}

template <class T, class Int>
[[gnu::always_inline]] inline void c_gemm(const char* name, int layout, const Call<T>& call) {
  const bool valid_layout = layout == row_major || layout == column_major;
  if (const int position = call.bad_position(layout == row_major); position != 0 || !valid_layout) [[unlikely]] {
    return report_c(name, valid_layout ? position + 1 : 1, sizeof(Int) == 8);
  }
  (layout == row_major ? call.swapped() : call).run();
}

/// CBLAS passes real scalars by value, and complex ones by address.
template <class T>
using Scalar = std::conditional_t<is_complex<T>, const T*, T>;

template <class T>
const T* address_of(const Scalar<T>& scalar) {
  if constexpr (is_complex<T>) {
    return scalar;
  } else {
    return &scalar;
  }
}

}  // namespace

#define WEFT_FORTRAN_GEMM(symbol, name, T, Int)                                                                  \
  void symbol(const char* op_a, const char* op_b, const Int* m, const Int* n, const Int* k, const T* alpha,       \
              const T* a, const Int* lda, const T* b, const Int* ldb, const T* beta, T* c, const Int* ldc) {      \
    fortran_gemm<T, Int>(name, {op_of(*op_a), op_of(*op_b), *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc}); \
  }

#define WEFT_C_GEMM(symbol, name, T, Int)                                                                         \
  void symbol(int layout, int op_a, int op_b, Int m, Int n, Int k, Scalar<T> alpha, const T* a, Int lda,          \
              const T* b, Int ldb, Scalar<T> beta, T* c, Int ldc) {                                               \
    c_gemm<T, Int>(name, layout,                                                                                  \
                   {op_a, op_b, m, n, k, address_of<T>(alpha), a, lda, b, ldb, address_of<T>(beta), c, ldc});     \
  }

// Netlib and MKL end the wide C names in _64, and OpenBLAS in 64_.
#define WEFT_GEMMS(x, X, T)                                            \
  WEFT_FORTRAN_GEMM(x##gemm_, #X "GEMM ", T, std::int32_t)             \
  WEFT_FORTRAN_GEMM(x##gemm_64_, #X "GEMM ", T, std::int64_t)          \
  WEFT_C_GEMM(cblas_##x##gemm, "cblas_" #x "gemm", T, std::int32_t)    \
  WEFT_C_GEMM(cblas_##x##gemm_64, "cblas_" #x "gemm", T, std::int64_t) \
  [[gnu::alias("cblas_" #x "gemm_64")]] decltype(cblas_##x##gemm_64) cblas_##x##gemm64_;

#pragma GCC visibility push(default)
extern "C" {
WEFT_GEMMS(s, S, float)
WEFT_GEMMS(d, D, double)
WEFT_GEMMS(c, C, c32)
WEFT_GEMMS(z, Z, c64)
}
#pragma GCC visibility pop

}  // namespace weft::blas
