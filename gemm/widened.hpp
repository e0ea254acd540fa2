// Half precision on a grid, whose nodes exchange and add up partial sums.
#pragma once

#include "gemm/batch/batch.hpp"
#include "gemm/gemm.hpp"
#include "gemm/pages.hpp"
#include "gemm/quick_copy.hpp"

namespace weft {

/// What `in_accumulator_type` allocates for operands of so many elements.
constexpr double widened_bytes(const Dtype& dtype, double elements) {
  return dtype.real_bytes < 4 ? 4 * elements : 0;
}

/// Single-precision copies of a half-precision group's operands, which lie the same way round.
template <Half H>
class Widened {
 public:
  explicit Widened(const Batch<H>& batch) : narrow_(batch) {
    const Operation<H>& first = batch.operation;
    wide_.count = batch.count;
    wide_.operation.alpha = first.alpha;
    wide_.operation.beta = first.beta;
    wide_.operation.a = widen(memory_[0], first.a, batch.a, wide_.a, first.alpha != 0);
    wide_.operation.b = widen(memory_[1], first.b, batch.b, wide_.b, first.alpha != 0);
    wide_.operation.c = widen(memory_[2], first.c, batch.c, wide_.c, first.beta != 0);
  }

  const Batch<float>& batch() const { return wide_; }

  void round_results() const {
    for (Index problem = 0; problem < wide_.count; ++problem) {
      const View<float> sums = wide_[problem].c;
      const View<H> c = narrow_[problem].c;
      c.row_stride == 1 ? copy_quickly(kernel_, sums, c)
                        : copy_quickly(kernel_, sums.transposed(), c.transposed());
    }
  }

 private:
  template <class From, class To>
  View<float> widen(Pages& pages, const View<From>& view, const Places<From>& from, Places<To>& to,
                    bool is_read) const {
    View<From> stored = view.row_stride == 1 ? view : view.transposed();
    const Index copies = from.list == nullptr && from.stride == 0 ? 1 : wide_.count;
    pages = Pages(copies * view.rows * view.cols * bytes_of<float>);
    to = {pages.as<float>(), copies == 1 ? 0 : view.rows * view.cols};
    for (Index problem = 0; problem < copies && is_read; ++problem) {
      stored.origin.base = from[problem];
      copy_quickly(
          kernel_, stored,
          View<float>::column_major({pages.as<float>(), problem * to.stride}, stored.rows, stored.cols));
    }
    const auto copy = View<float>::column_major({}, stored.rows, stored.cols);
    return view.row_stride == 1 ? copy : copy.transposed();
  }

  const Kernel<float>& kernel_ = host_kernel<float>();
  Batch<H> narrow_;
  Batch<float> wide_;
  std::array<Pages, 3> memory_;
};

/// Calls `run(batch)`, in half precision on single-precision copies. C is rounded once.
template <class T, class Run>
void in_accumulator_type(const Batch<T>& batch, Run&& run) {
  if constexpr (is_half<T>) {
    const Widened<T> widened(batch);
    run(widened.batch());
    widened.round_results();
  } else {
    run(batch);
  }
}

template <class T, class Run>
void in_accumulator_type(const Product<T>& product, Run&& run) {
  in_accumulator_type(
      Batch<T>{{product}, 1, {product.a.origin.base}, {product.b.origin.base}, {product.c.origin.base}},
      [&](const Batch<Accumulator<T>>& one) { run(one[0]); });
}

}  // namespace weft
