// ?gemm_ and cblas_?gemm, and their twins with 64-bit integers.
#include "gemm/gemm.hpp"

#include "api/blas/errors.hpp"

namespace weft::blas {
namespace {

// CBLAS's own numbers.
enum Layout : int { row_major = 101, column_major = 102 };
enum Op : int { no_trans = 111, trans = 112, conj_trans = 113 };

constexpr bool is_valid(int op) { return op >= no_trans && op <= conj_trans; }

int op_of(char letter) {
  static constexpr auto ops = [] {
    std::array<std::uint8_t, 256> table{};
    table['N'] = table['n'] = no_trans;
    table['T'] = table['t'] = trans;
    table['C'] = table['c'] = conj_trans;
    return table;
  }();
  return ops[static_cast<unsigned char>(letter)];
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
  int bad_position(bool by_rows) const {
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
  Call swapped() const { return {op_b, op_a, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc}; }

  Product<T> product() const {
    const auto operand = [](int op, const T* data, Index rows, Index cols, Index leading) {
      return View<const T>{{data},
                           rows,
                           cols,
                           op == no_trans ? 1 : leading,
                           op == no_trans ? leading : 1,
                           is_complex<T> && op == conj_trans};
    };
    return {*alpha, operand(op_a, a, m, k, lda), operand(op_b, b, k, n, ldb), *beta, {{c}, m, n, 1, ldc}};
  }

  /// Valid and small: the usual checks, in the fewest instructions.
  bool is_small_and_valid() const {
    return is_valid(op_a) && is_valid(op_b) && has_small_sides<T>({m, n, k}) &&
           lda >= (op_a == no_trans ? m : k) && ldb >= (op_b == no_trans ? k : n) && ldc >= m &&
           *alpha != T{0};
  }
};

/// Kept out of line and given a copy, so that a small call's arguments never leave their registers.
template <class T>
[[gnu::noinline]] int check_and_run(const Call<T> call, bool by_rows) {
  const int position = call.bad_position(by_rows);
  if (position == 0 && call.m > 0 && call.n > 0)
    multiply_planned((by_rows ? call.swapped() : call).product());
  return position;
}

/// Returns the position of a bad argument in a Fortran call, or 0.
template <class T>
int run(const Call<T>& call, bool by_rows) {
  const Call<T> by_columns = by_rows ? call.swapped() : call;
  const Kernel<T>* const kernel = host_kernel_if_known<T>();
  if (kernel == nullptr || !by_columns.is_small_and_valid()) [[unlikely]] {
    return check_and_run(call, by_rows);
  }
  multiply_small(*kernel, by_columns.product());
  return 0;
}

template <class T, class Int>
void fortran_gemm(const char* name, const Call<T>& call) {
  if (const int position = run(call, false); position != 0) report_fortran(name, position, sizeof(Int) == 8);
}

template <class T, class Int>
void c_gemm(const char* name, int layout, const Call<T>& call) {
  if (layout != row_major && layout != column_major) return report_c(name, 1, sizeof(Int) == 8);
  if (const int position = run(call, layout == row_major); position != 0)
    report_c(name, position + 1, sizeof(Int) == 8);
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

#define WEFT_FORTRAN_GEMM(symbol, name, T, Int)                                                              \
  [[gnu::flatten]] void symbol(const char* op_a, const char* op_b, const Int* m, const Int* n, const Int* k, \
                               const T* alpha, const T* a, const Int* lda, const T* b, const Int* ldb,       \
                               const T* beta, T* c, const Int* ldc) {                                        \
    fortran_gemm<T, Int>(name,                                                                               \
                         {op_of(*op_a), op_of(*op_b), *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc});  \
  }

#define WEFT_C_GEMM(symbol, name, T, Int)                                                                 \
  [[gnu::flatten]] void symbol(int layout, int op_a, int op_b, Int m, Int n, Int k, Scalar<T> alpha,      \
                               const T* a, Int lda, const T* b, Int ldb, Scalar<T> beta, T* c, Int ldc) { \
    c_gemm<T, Int>(                                                                                       \
        name, layout,                                                                                     \
        {op_a, op_b, m, n, k, address_of<T>(alpha), a, lda, b, ldb, address_of<T>(beta), c, ldc});        \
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
