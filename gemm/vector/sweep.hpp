// The loops of the dense matrix-vector products, for every kind of node.
#pragma once

#include "gemm/node.hpp"
#include "gemm/vector/finish.hpp"

namespace weft {

inline constexpr Index max_sweep_parts = 64;

/// The most of a vector that is kept on the stack. No block of rows is longer if `by_row` is strided.
inline constexpr Index stack_vector_bytes = 16 << 10;

struct SweepPlan {
  Index block_rows = 1;
  Index row_parts = 1;  ///< the parts run side by side
  Index col_parts = 1;
  Index unit = 16;  ///< parts are cut at multiples of this
};

/// A pass over a matrix whose rows are adjacent. A vector that the form does not use has no strides.
template <class T>
struct Sweep {
  SweepForm form;
  View<const T> a;
  View<const T> by_col;
  View<const T> by_row;
  View<T> row_sums;  ///< a column for each part of the columns
  View<T> col_sums;  ///< a column for each part of the rows
  Stairs stairs;
  bool conjugate_x;
  bool hermitian;
  bool prefetch = false;

  Sweep block(Range rows, Range cols, Index row_part = 0, Index col_part = 0) const {
    return {form,
            a.block(rows, cols),
            by_col.block(cols, {0, 1}),
            by_row.block(rows, {0, 1}),
            row_sums.block(rows, {col_part, 1}),
            col_sums.block(cols, {row_part, 1}),
            stairs.from(rows.begin, cols.begin),
            conjugate_x,
            hermitian,
            prefetch};
  }

  SweepWork work() const {
    return {form, stairs, a.region(), by_col.region(), by_row.region(), row_sums.region(), col_sums.region()};
  }

  void run(const SweepKernel<T>& kernel) const {
    const SweepArgs<T> args{a.origin.get(),
                            a.rows,
                            a.cols,
                            a.col_stride,
                            by_col.origin.get(),
                            by_col.row_stride,
                            by_row.origin.get(),
                            row_sums.origin.get(),
                            col_sums.origin.get(),
                            stairs,
                            conjugate_x,
                            hermitian,
                            prefetch};
    const auto function = kernel.by_form[static_cast<std::size_t>(form)];
    form == SweepForm::plain || by_row.row_stride == 1 ? function(args)
                                                       : run_on_copy(function, args, by_row.row_stride);
  }

 private:
  [[gnu::noinline]] static void run_on_copy(void (*function)(const SweepArgs<T>&), SweepArgs<T> args,
                                            Index stride) {
    alignas(64) std::array<std::byte, stack_vector_bytes> room;
    T* const adjacent = reinterpret_cast<T*>(room.data());
    for (Index i = 0; i < args.rows; ++i) adjacent[i] = args.by_row[i * stride];
    args.by_row = adjacent;
    function(args);
  }
};

template <class T>
inline constexpr View<T> unused_vector{{}, 0, 0, 0, 0};

/// On one core.
template <class T, Team N>
void sweep_down(N core, Index block_rows, const SweepKernel<T>& kernel, const Sweep<T>& sweep) {
  const Range cols{0, sweep.a.cols};
  const Range stored =
      sweep.form == SweepForm::both ? sweep.stairs.rows_in(cols, sweep.a.rows) : Range{0, sweep.a.rows};
  if (stored.size == 0 || cols.size == 0) return;
  core.loop(stored.size, block_rows, false, [&](N same, Range trip) {
    const Sweep<T> block = sweep.block({stored.begin + trip.begin, trip.size}, cols);
    same.perform(block.work(), [&] { block.run(kernel); });
  });
}

/// Where each of so many runs of columns starts, and the last ends. They have about equally many entries.
using Cuts = std::array<Index, max_sweep_parts + 1>;
Cuts cut_columns(const Stairs& stairs, Index rows, Index cols, const SweepPlan& plan);

template <class T, Team N>
void clear(N core, const View<T>& column) {
  core.perform(ScaleWork{false, column.region()},
               [&] { std::fill_n(column.origin.get(), column.rows, T{}); });
}

/// If `fresh`, each part first clears its own sums.
template <class T, Team N>
void sweep_in_parts(N node, const SweepPlan& plan, const SweepKernel<T>& kernel, const Sweep<T>& sweep,
                    bool fresh) {
  const Cuts cuts = cut_columns(sweep.stairs, sweep.a.rows, sweep.a.cols, plan);
  const Index height = round_up(ceil_div(sweep.a.rows, plan.row_parts), plan.unit);
  node.loop(plan.row_parts * plan.col_parts, 1, true, [&](N core, Range trip) {
    const Index i = trip.begin % plan.row_parts;
    const Index j = trip.begin / plan.row_parts;
    const Sweep<T> part = sweep.block(trip_at(std::min(i * height, sweep.a.rows), height, sweep.a.rows),
                                      {cuts[j], cuts[j + 1] - cuts[j]}, i, j);
    if (fresh && sweep.form != SweepForm::turned) clear(core, part.row_sums);
    if (fresh && sweep.form != SweepForm::plain) clear(core, part.col_sums);
    sweep_down(core, plan.block_rows, kernel, part);
  });
}

/// Adds the other columns to the first, in order.
template <class T, Team N>
void add_up(N core, const SweepKernel<T>& kernel, const View<T>& sums) {
  const View<T> total = sums.block({0, sums.rows}, {0, 1});
  for (Index part = 1; part < sums.cols; ++part) {
    const View<T> added = sums.block({0, sums.rows}, {part, 1});
    core.perform(ScaleWork{true, total.region(), added.region()},
                 [&] { kernel.finish(1, added.origin.get(), false, 1, total.origin.get(), total.rows); });
  }
}

}  // namespace weft
