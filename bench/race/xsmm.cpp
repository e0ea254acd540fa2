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

/// One kernel is dispatched for each group, of column-major problems.
#define WEFT_BATCH(x, T)                                                                                    \
  void cblas_##x##gemm_batch(int /*layout*/, const int* /*trans_a*/, const int* trans_b, const int* m,      \
                             const int* n, const int* k, const T* alpha, const T** a, const int* lda,       \
                             const T** b, const int* ldb, const T* beta, T** c, const int* ldc, int groups, \
                             const int* sizes) {                                                            \
    for (int g = 0; g < groups; a += sizes[g], b += sizes[g], c += sizes[g], ++g) {                         \
      const int flags = trans_b[g] == 111 ? LIBXSMM_GEMM_FLAG_NONE : LIBXSMM_GEMM_FLAG_TRANS_B;             \
      const int prefetch = LIBXSMM_PREFETCH_NONE;                                                           \
      const auto kernel = libxsmm_##x##mmdispatch(m[g], n[g], k[g], lda + g, ldb + g, ldc + g, alpha + g,   \
                                                  beta + g, &flags, &prefetch);                             \
      if (sizes[g] == 1) {                                                                                  \
        kernel(*a, *b, *c);                                                                                 \
        continue;                                                                                           \
      }                                                                                                     \
      _Pragma("omp parallel for") for (int p = 0; p < sizes[g]; ++p) kernel(a[p], b[p], c[p]);              \
    }                                                                                                       \
  }
WEFT_BATCH(s, float)
WEFT_BATCH(d, double)
}
#pragma GCC visibility pop
