// A group of a batch: one operation on many problems of equal sizes and strides.
#pragma once

#include "gemm/batch/verdicts.hpp"
#include "gemm/kernel.hpp"
#include "gemm/operation.hpp"

namespace weft {

/// Where each problem's matrix is: by a list, or else evenly spaced.
template <class T>
struct Places {
  T* first = nullptr;
  Index stride = 0;
  T* const* list = nullptr;

  T* operator[](Index problem) const { return list != nullptr ? list[problem] : first + problem * stride; }
};

/// The places say where the operation's views start.
template <class T>
struct Batch {
  Operation<T> operation;
  Index count = 0;
  Places<const T> a{};
  Places<const T> b{};
  Places<T> c{};
  Places<int> pivots{};  ///< getrs only reads them

  Operation<T> operator[](Index problem) const {
    Operation<T> one = operation;
    one.a.origin.base = a[problem];
    one.b.origin.base = b[problem];
    one.c.origin.base = c[problem];
    return one;
  }
};

/// Some of a group's problems, to be done one after another.
struct Portion {
  Index group = 0;
  Index first_of_group = 0;  ///< counting in the whole batch
  Range problems;            ///< counting in the group
  std::optional<Index> threads = 1;
  Verdicts* verdicts = nullptr;

  void fail(Index problem, int code) const { verdicts->fail(group, {first_of_group + problem, 1}, code); }
  void fail_all(int code) const {
    verdicts->fail(group, {first_of_group + problems.begin, problems.size}, code);
  }
};

/// Whatever decides a result's bits follows from the group, never from the portion.
template <class T>
void perform(const Batch<T>& batch, const Portion& portion);

/// The same, for GEMM.
template <class T>
void multiply_each(const Batch<T>& batch, const Portion& portion, const Kernel<Accumulator<T>>& kernel,
                   const PlanRequest& request);

}  // namespace weft
