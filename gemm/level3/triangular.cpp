#include "gemm/level3/triangular.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/gemm.hpp"
#include "gemm/level3/corner.hpp"
#include "gemm/native_node.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/pages.hpp"
#include "gemm/quick_copy.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

constexpr Index leaf_side = 256;
constexpr Index stack_side = 96;    // a panel this wide fits the stack
constexpr Index thin_side = 32;     // for rows too few to fill a vector, which GEMM serves better
constexpr Index panel_bytes = 256;  // of one column, in the tallest tile

template <class T>
struct Triangular {
  View<const T> t;
  bool upper;
  bool unit;
  bool solves;

  Triangular part(Range range) const { return {t.block(range, range), upper, unit, solves}; }
};

template <class T>
class Leaf {
 public:
  Leaf(const Triangular<T>& triangular, T alpha, const View<T>& x)
      : triangular_(triangular),
        alpha_(alpha),
        x_(x),
        height_(x.rows <= kernel_.broadcast.best.mr
                    ? x.rows
                    : even_step(x.rows, kernel_.broadcast.best.mr, kernel_.lanes)),
        width_(std::min(kernel_.broadcast.max_cols(height_), max_corner_side<T>)) {}

  void run_on_stack(std::optional<Index> threads) const {
    const ThreadLease lease(cycles(), threads);
    for_each_panel(NativeNode({}, lease.threads()), [&](NativeNode /*core*/, const View<T>& rows) {
      alignas(buffer_alignment) std::array<std::byte, stack_side * panel_bytes> storage;
      sweep_copy(rows, {reinterpret_cast<T*>(storage.data())});
    });
  }

  /// Throws std::bad_alloc before it changes anything.
  void run_in_scratch(std::optional<Index> threads) {
    const ThreadLease lease(cycles(), threads);
    const Index side = x_.cols;
    const Index packed_elements = x_.rows > 2 * height_ ? round_up(side, width_) * side : 0;
    NativeNode node(
        thread_scratch(buffer_bytes(packed_elements, bytes_of<T>) + lease.threads() * side * panel_bytes),
        lease.threads());
    if (packed_elements > 0) pack_triangle(node.scratch<T>(packed_elements));
    for_each_panel(node, [&](NativeNode core, const View<T>& rows) {
      sweep_copy(rows, core.scratch<T>(side * panel_bytes / bytes_of<T>));
    });
  }

 private:
  double cycles() const { return estimated_cycles({x_.rows, x_.cols, x_.cols / 2 + 16}, host_traits<T>()); }

  /// The columns of x that feed these.
  Range early(Range cols) const {
    return triangular_.upper ? Range{0, cols.begin} : Range{cols.end(), x_.cols - cols.end()};
  }

  /// What the early columns are multiplied by, as the tiles read it.
  View<const T> feed(Range cols) const {
    const View<const T> in_place = triangular_.t.block(early(cols), cols).transposed();
    if (packed_.base == nullptr) return in_place;
    return {packed_ + cols.begin * x_.cols, in_place.rows, in_place.cols, 1, width_, in_place.conjugated};
  }

  void pack_triangle(Address<T> packed) {
    for (Index begin = 0; begin < x_.cols; begin += width_) {
      const View<const T> from = feed(trip_at(begin, width_, x_.cols));
      copy_quickly(kernel_, from, View<T>{packed + begin * x_.cols, from.rows, from.cols, 1, width_});
    }
    packed_ = packed;
  }

  template <class Body>
  void for_each_panel(NativeNode node, Body body) const {
    const Index panels = node.cores() == 1 ? x_.rows
                                           : ceil_div(ceil_div(x_.rows, height_),
                                                      node.cores() * (x_.rows > 16 * height_ ? 4 : 1));
    node.loop(x_.rows, panels * height_, true, [&](NativeNode core, Range share) {
      for (Index begin = share.begin; begin < share.end(); begin += height_)
        body(core, x_.block(trip_at(begin, height_, share.end()), {0, x_.cols}));
    });
  }

  /// On a copy whose columns are aligned and close together, unless the panel is read too seldom to repay
  /// that.
  void sweep_copy(const View<T>& panel, Address<T> room) const {
    if (panel.row_stride == 1 && panel.cols <= 8 * width_) return sweep(panel);
    const View<T> copied{room, panel.rows, panel.cols, 1, (panel.rows + kernel_.lanes - 1) & -kernel_.lanes};
    copy_quickly(kernel_, panel, copied);
    sweep(copied);
    copy_quickly(kernel_, copied, panel);
  }

  /// A solve needs the early columns' new values, and a product their old ones.
  void sweep(const View<T>& panel) const {
    const bool solves = triangular_.solves;
    const Index step = triangular_.upper == solves ? width_ : -width_;
    const Index last = (panel.cols - 1) / width_ * width_;
    for (Index begin = step > 0 ? 0 : last; begin >= 0 && begin <= last; begin += step) {
      const Range cols = trip_at(begin, width_, panel.cols);
      const View<const T> a = panel.block({0, panel.rows}, early(cols));
      const View<T> c = panel.block({0, panel.rows}, cols);
      if (!solves) corner(cols, alpha_, c);
      if (a.cols > 0) {
        const View<const T> b = feed(cols);
        RegisterKernel<T>(kernel_.broadcast, solves ? T{-1} : alpha_, in_place(a), in_place(b),
                          solves ? alpha_ : T{1}, c.col_stride)(a.origin.get(), b.origin.get(), c);
      }
      if (solves) corner(cols, a.cols > 0 ? T{1} : alpha_, c);
    }
  }

  void corner(Range cols, T alpha, const View<T>& c) const {
    CornerArgs<T> args{triangular_.t.block(cols, cols), c.col_stride, alpha, triangular_.unit};
    const Index first = triangular_.upper ? 0 : cols.size - 1;
    if (!triangular_.upper) {
      args.t.origin = args.t.at(first, first);
      for (Index* stride : {&args.t.row_stride, &args.t.col_stride, &args.x_stride}) *stride = -*stride;
    }
    (triangular_.solves ? corners_.solve : corners_.multiply)[cols.size](args, c.at(0, first).get(), c.rows);
  }

  const Kernel<T>& kernel_ = host_kernel<T>();
  const CornerKernel<T>& corners_ = for_host<CornerKernel<T>>();
  const Triangular<T>& triangular_;
  T alpha_;
  const View<T>& x_;
  Index height_;  // of a panel of x's rows
  Index width_;
  Address<T> packed_;
};

/// Whether it was small enough for a leaf.
template <class T>
bool sweep_as_leaf(const Triangular<T>& triangular, T alpha, const View<T>& x, std::optional<Index> threads) {
  const bool thin = 2 * x.rows <= host_kernel<T>().lanes;
  if (x.cols > (thin ? thin_side : leaf_side)) return false;
  Leaf<T> leaf(triangular, alpha, x);
  try {
    x.cols <= stack_side ? leaf.run_on_stack(threads) : leaf.run_in_scratch(threads);
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

/// x ← alpha·x·t, or alpha·x·t⁻¹.
template <class T>
void sweep(const Triangular<T>& triangular, T alpha, const View<T>& x, std::optional<Index> threads) {
  if (sweep_as_leaf(triangular, alpha, x, threads)) return;
  const Range first{0, round_up(x.cols / 2, 16)};
  const Range second{first.size, x.cols - first.size};
  const Range early = triangular.upper ? first : second;
  const Range late = triangular.upper ? second : first;
  const auto columns = [&](Range cols) { return x.block({0, x.rows}, cols); };
  const auto sweep_part = [&](Range cols, T factor) {
    sweep(triangular.part(cols), factor, columns(cols), threads);
  };
  const bool solves = triangular.solves;
  sweep_part(solves ? early : late, alpha);
  multiply_on_host<T>({solves ? T{-1} : alpha, columns(early), triangular.t.block(early, late),
                       solves ? alpha : T{1}, columns(late)},
                      threads);
  sweep_part(solves ? late : early, solves ? T{1} : alpha);
}

}  // namespace

template <class T>
void apply_triangular(const Operation<T>& operation, std::optional<Index> threads) {
  if (operation.alpha == T{0}) return scale(NativeNode({}, 1), T{0}, operation.c);
  const bool right = operation.side == Side::right;
  sweep<T>({right ? operation.a : operation.a.transposed(), (operation.triangle == Triangle::upper) == right,
            operation.diagonal == Diagonal::unit, operation.routine == Routine::trsm},
           operation.alpha, right ? operation.c : operation.c.transposed(), threads);
}

#define WEFT_INSTANTIATE(T) template void apply_triangular(const Operation<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
