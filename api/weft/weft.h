/* weft's own C interface: batches, and GEMM in half and quadruple precision. docs/batches.md has examples.
 * The BLAS, CBLAS and MKL names that the library also exports are declared by those libraries' headers.
 *
 * The letter in a name gives the type: s, d, c and z as in BLAS, h for f16, b for bf16 and q for binary128.
 * Options take CBLAS's numbers. Scalars are floats for h and b, and go by address for c, z and q. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#ifdef __cplusplus
extern "C" {
#endif

enum { WEFT_ROW_MAJOR = 101, WEFT_COLUMN_MAJOR = 102 };
enum { WEFT_NO_TRANS = 111, WEFT_TRANS = 112, WEFT_CONJ_TRANS = 113 };
enum {
  WEFT_UPPER = 121,
  WEFT_LOWER = 122,
  WEFT_NON_UNIT = 131,
  WEFT_UNIT = 132,
  WEFT_LEFT = 141,
  WEFT_RIGHT = 142
};

/* Set info[0] to one of these before each call of a batch. Afterwards it is the code of the first group that
 * failed, or 0. A null info is WEFT_REPORT_NONE.
 *
 * A code is 0 for success, -i if argument i is bad, j > 0 if step j of a factorisation met a pivot that is
 * zero (getrf) or not positive (potrf), and WEFT_BAD_PIVOT if one given to getrs names no row. */
enum {
  WEFT_REPORT_EACH_PROBLEM =
      1000001,            /* info[1 + p] is the code of problem p, counting through all the groups */
  WEFT_REPORT_EACH_GROUP, /* info[1 + g] is the least code in group g that is not 0, or else 0 */
  WEFT_REPORT_ANY,        /* there is only info[0] */
  WEFT_REPORT_NONE        /* info[0] becomes 0 */
};
enum { WEFT_BAD_PIVOT = -1000 };

/* clang-format off */
#define WEFT_API __attribute__((visibility("default"))) void

/* After `layout`, each argument is that of the plain routine, as an array: of a value for each group, or of a
 * matrix for each problem. */
#define WEFT_BATCH(name, ...) \
  WEFT_API weft_##name##_batch(int group_count, const int* group_sizes, int layout, __VA_ARGS__, int* info);
#define WEFT_INPUT(T, name) const T* const* name, const int* ld##name
#define WEFT_OUTPUT(T) T* const* c, const int* ldc
#define WEFT_UPDATE(T, Alpha, Beta) \
  const Alpha* alpha, WEFT_INPUT(T, a), WEFT_INPUT(T, b), const Beta* beta, WEFT_OUTPUT(T)

#define WEFT_GEMM_BATCH(x, T, Scalar) \
  WEFT_BATCH(x##gemm, const int* trans_a, const int* trans_b, const int* m, const int* n, const int* k, \
             WEFT_UPDATE(T, Scalar, Scalar))

/* symm, syrk and syr2k; or hemm, herk and her2k, some of whose scalars are real. */
#define WEFT_SYMMETRIC_BATCHES(x, T, Real) \
  WEFT_BATCH(x##mm, const int* side, const int* uplo, const int* m, const int* n, WEFT_UPDATE(T, T, T)) \
  WEFT_BATCH(x##rk, const int* uplo, const int* trans_a, const int* n, const int* k, \
             const Real* alpha, WEFT_INPUT(T, a), const Real* beta, WEFT_OUTPUT(T)) \
  WEFT_BATCH(x##r2k, const int* uplo, const int* trans_a, const int* n, const int* k, WEFT_UPDATE(T, T, Real))

#define WEFT_TRIANGULAR_BATCH(name, T) \
  WEFT_BATCH(name, const int* side, const int* uplo, const int* trans_a, const int* diag, const int* m, const int* n, \
             const T* alpha, WEFT_INPUT(T, a), WEFT_OUTPUT(T))

/* c is always the matrix that changes. A solve's a is m by m, and its c has n right-hand sides. Pivots count from 1. */
#define WEFT_BATCHES(x, T, Scalar) \
  WEFT_GEMM_BATCH(x, T, T) \
  WEFT_BATCH(x##gemmt, const int* uplo, const int* trans_a, const int* trans_b, const int* n, const int* k, \
             WEFT_UPDATE(T, T, T)) \
  WEFT_SYMMETRIC_BATCHES(x##sy, T, T) \
  WEFT_TRIANGULAR_BATCH(x##trmm, T) \
  WEFT_TRIANGULAR_BATCH(x##trsm, T) \
  WEFT_BATCH(x##potrf, const int* uplo, const int* n, WEFT_OUTPUT(T)) \
  WEFT_BATCH(x##potrs, const int* uplo, const int* m, const int* n, WEFT_INPUT(T, a), WEFT_OUTPUT(T)) \
  WEFT_BATCH(x##getrf, const int* m, const int* n, WEFT_OUTPUT(T), int* const* pivots) \
  WEFT_BATCH(x##getrs, const int* trans_a, const int* m, const int* n, WEFT_INPUT(T, a), int* const* pivots, \
             WEFT_OUTPUT(T)) \
  WEFT_API weft_##x##gemm_interleaved(int trans_a, int trans_b, int m, int n, int k, Scalar alpha, const T* a, \
                                      const T* b, Scalar beta, T* c, int count);

WEFT_BATCHES(s, float, float)
WEFT_BATCHES(d, double, double)
WEFT_BATCHES(c, void, const void*)
WEFT_BATCHES(z, void, const void*)
WEFT_SYMMETRIC_BATCHES(che, void, float)
WEFT_SYMMETRIC_BATCHES(zhe, void, double)
WEFT_GEMM_BATCH(h, void, float)
WEFT_GEMM_BATCH(b, void, float)
WEFT_GEMM_BATCH(q, void, void)

#define WEFT_GEMM(x, Scalar) \
  WEFT_API weft_##x##gemm(int layout, int trans_a, int trans_b, int m, int n, int k, Scalar alpha, const void* a, \
                          int lda, const void* b, int ldb, Scalar beta, void* c, int ldc);
WEFT_GEMM(h, float)
WEFT_GEMM(b, float)
WEFT_GEMM(q, const void*)
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
