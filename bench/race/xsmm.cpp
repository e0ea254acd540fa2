// LIBXSMM behind the BLAS names, since Debian ships it only as a static library.
#include <libxsmm.h>

#pragma GCC visibility push(default)
extern "C" {

/// For a transposed A, or a larger product, it would only call another BLAS.
bool race_takes(char trans_a, double flops) { return trans_a == 'N' && flops <= 2.0 * LIBXSMM_MAX_MNK; }

#define WEFT_FORWARD(name, T)                                                                               \
  void name##_(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k,          \
               const T* alpha, const T* a, const int* lda, const T* b, const int* ldb, const T* beta, T* c, \
               const int* ldc) {                                                                            \
    libxsmm_##name(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);                         \
  }
WEFT_FORWARD(sgemm, float)
WEFT_FORWARD(dgemm, double)
}
#pragma GCC visibility pop
