// GEMM's entry points, in every type.
#include "gemm/gemm.hpp"

#include <weft/weft.h>

#include "api/blas/single.hpp"

namespace weft::blas {
namespace {

template <class T>
using GemmCall = Call<Routine::gemm, T>;

/// A row-major product is the column-major product of the transposes.
template <class T>
GemmCall<T> by_columns(GemmCall<T> call) {
  if (call.layout != row_major) return call;
  call.layout = column_major;
  std::swap(call.trans_a, call.trans_b);
  std::swap(call.m, call.n);
  std::swap(call.a, call.b);
  std::swap(call.lda, call.ldb);
  return call;
}

/// Kept out of line and given a copy, so that a small call's arguments never leave their registers.
template <class T>
[[gnu::noinline]] Field check_and_run(const GemmCall<T> call) {
  const Field bad = call.bad_field();
  if (bad == Field::none && call.m > 0 && call.n > 0) multiply_on_host<T>(by_columns(call).batch(1)[0]);
  return bad;
}

template <class T>
Field run(const GemmCall<T>& call) {
  const GemmCall<T> plain = by_columns(call);
  const auto* const kernel = host_kernel_if_known<Accumulator<T>>();
  if (kernel == nullptr || !has_small_sides<T>({plain.m, plain.n, plain.k}) || plain.m == 1 || plain.n == 1 ||
      plain.bad_field() != Field::none || plain.alpha == Accumulator<T>{0}) [[unlikely]] {
    return check_and_run(call);
  }
  multiply_small(*kernel, static_cast<const Product<T>&>(plain.batch(1)[0]));
  return Field::none;
}

}  // namespace

WEFT_IN_BLAS_TYPES(WEFT_ENTRIES, gemm)

#define WEFT_OWN_ENTRY(x, T, routine) \
  WEFT_C_ENTRY(weft_##x##routine, "weft_" #x #routine, routine, WEFT_LIST_gemm, T, int)
WEFT_IN_OTHER_TYPES(WEFT_OWN_ENTRY, gemm)

}  // namespace weft::blas
