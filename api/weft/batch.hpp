// Batches: groups of equally sized problems, for every level-3 routine and for Cholesky and LU.
#pragma once

#include <vector>

#include "gemm.hpp"

namespace weft::batch {

/// One matrix for each problem of a group, all with the sizes and strides of `first`.
template <class T>
struct Matrices {
  Matrices() = default;

  /// The same one for every problem.
  template <class U>
  Matrices(const MatrixRef<U>& only) : first(only) {}

  template <class U>
  Matrices(const Matrices<U>& other) : first(other.first), stride(other.stride), list(other.list) {}

  MatrixRef<T> first;
  std::int64_t stride = 0;
  T* const* list = nullptr;
};

/// Each starts `stride` elements after the one before.
template <class T>
Matrices<T> strided(const MatrixRef<T>& first, std::int64_t stride) {
  Matrices<T> all(first);
  all.stride = stride;
  return all;
}

/// Problem p's starts at `list[p]`. The data of `like` is not used.
template <class T>
Matrices<T> listed(const MatrixRef<T>& like, T* const* list) {
  Matrices<T> all(like);
  all.list = list;
  return all;
}

/// Make one with the functions below. It only points to the matrices.
template <class T>
struct Group {
  using Scalar = Accumulator<T>;
  using Inputs = Matrices<const T>;

  Routine routine;
  std::int64_t count;
  Scalar alpha;
  Inputs a, b;
  Scalar beta;
  Matrices<T> c;
  Side side = Side::left;
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;
  System system = System::plain;
  int* pivots = nullptr;
};

template <class T>
using Scalar = typename Group<T>::Scalar;
template <class T>
using Inputs = const typename Group<T>::Inputs&;

// level3.hpp says what these compute.

template <class T>
Group<T> gemm(std::int64_t count, Scalar<T> alpha, Inputs<T> a, Inputs<T> b, Scalar<T> beta,
              const Matrices<T>& c) {
  return {Routine::gemm, count, alpha, a, b, beta, c};
}

#define WEFT_INTO_TRIANGLE(name)                                                                  \
  template <class T>                                                                              \
  Group<T> name(std::int64_t count, Triangle triangle, Scalar<T> alpha, Inputs<T> a, Inputs<T> b, \
                Scalar<T> beta, const Matrices<T>& c) {                                           \
    return {Routine::name, count, alpha, a, b, beta, c, Side::left, triangle};                    \
  }
WEFT_INTO_TRIANGLE(gemmt)
WEFT_INTO_TRIANGLE(syr2k)
WEFT_INTO_TRIANGLE(her2k)
#undef WEFT_INTO_TRIANGLE

#define WEFT_SYMMETRIC(product, update)                                                                \
  template <class T>                                                                                   \
  Group<T> product(std::int64_t count, Side side, Triangle triangle, Scalar<T> alpha, Inputs<T> a,     \
                   Inputs<T> b, Scalar<T> beta, const Matrices<T>& c) {                                \
    return {Routine::product, count, alpha, a, b, beta, c, side, triangle};                            \
  }                                                                                                    \
  template <class T>                                                                                   \
  Group<T> update(std::int64_t count, Triangle triangle, Scalar<T> alpha, Inputs<T> a, Scalar<T> beta, \
                  const Matrices<T>& c) {                                                              \
    return {Routine::update, count, alpha, a, {}, beta, c, Side::left, triangle};                      \
  }
WEFT_SYMMETRIC(symm, syrk)
WEFT_SYMMETRIC(hemm, herk)
#undef WEFT_SYMMETRIC

#define WEFT_TRIANGULAR(name)                                                                         \
  template <class T>                                                                                  \
  Group<T> name(std::int64_t count, Side side, Triangle triangle, Diagonal diagonal, Scalar<T> alpha, \
                Inputs<T> a, const Matrices<T>& c) {                                                  \
    return {Routine::name, count, alpha, a, {}, {}, c, side, triangle, diagonal};                     \
  }
WEFT_TRIANGULAR(trmm)
WEFT_TRIANGULAR(trsm)
#undef WEFT_TRIANGULAR

/// Cholesky: one triangle of a positive definite c becomes L of c = L·Lᴴ, or U of c = Uᴴ·U.
template <class T>
Group<T> potrf(std::int64_t count, Triangle triangle, const Matrices<T>& c) {
  return {Routine::potrf, count, {}, {}, {}, {}, c, Side::left, triangle};
}

/// c ← A⁻¹·c, where `factors` are `potrf`'s of A.
template <class T>
Group<T> potrs(std::int64_t count, Triangle triangle, Inputs<T> factors, const Matrices<T>& c) {
  return {Routine::potrs, count, {}, factors, {}, {}, c, Side::left, triangle};
}

/// LU with partial pivoting, as in LAPACK. `pivots` gets min(rows, cols) for each problem, counting rows
/// from 1.
template <class T>
Group<T> getrf(std::int64_t count, const Matrices<T>& c, int* pivots) {
  return {Routine::getrf, count, {}, {}, {}, {}, c, {}, {}, {}, {}, pivots};
}

/// c ← A⁻¹·c, where `factors` and `pivots` are `getrf`'s of A.
template <class T>
Group<T> getrs(std::int64_t count, System system, Inputs<T> factors, const int* pivots,
               const Matrices<T>& c) {
  return {Routine::getrs, count, {}, factors, {}, {}, c, {}, {}, {}, system, const_cast<int*>(pivots)};
}

/// A problem's code is 0 for success, one of these, or else the step at which its factorisation failed,
/// from 1.
enum Fault : int {
  negative_size = -1,
  mismatched_sizes = -2,
  missing_data = -3,
  overlapping_c = -4,  ///< a stride of zero
  conjugated_c = -5,
  complex_scalar = -6,    ///< herk's alpha and beta, and her2k's beta, must be real
  unsupported_type = -7,  ///< half and quadruple precision have only gemm
  bad_pivot = -1000,
};

/// Does every good problem, on at most `threads` if that is not 0. Returns as many codes as `report` asks
/// for. A group's is the least of its problems' that is not 0, and the batch's is that of its first group to
/// fail.
#define WEFT_DECLARE(T)                                \
  [[gnu::visibility("default")]] std::vector<int> run( \
      const Group<T>* groups, std::size_t size, Report report = Report::each_problem, int threads = 0);
WEFT_DECLARE(float)
WEFT_DECLARE(double)
WEFT_DECLARE(std::complex<float>)
WEFT_DECLARE(std::complex<double>)
WEFT_DECLARE(f16)
WEFT_DECLARE(bf16)
WEFT_DECLARE(f128)
#undef WEFT_DECLARE

template <class T>
std::vector<int> run(const std::vector<Group<T>>& groups, Report report = Report::each_problem,
                     int threads = 0) {
  return run(groups.data(), groups.size(), report, threads);
}

template <class T>
std::vector<int> run(const Group<T>& group, Report report = Report::each_problem, int threads = 0) {
  return run(&group, 1, report, threads);
}

}  // namespace weft::batch
