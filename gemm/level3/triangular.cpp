#include "gemm/level3/triangular.hpp"

#include "gemm/five_loops.hpp"
#include "gemm/gemm.hpp"
#include "gemm/level3/corner.hpp"
#include "gemm/native_node.hpp"
#include "gemm/native_plan.hpp"
#include "gemm/pages.hpp"
#include "gemm/quick_copy.hpp"
#include "gemm/regime.hpp"
#include "gemm/threads.hpp"

namespace weft {
namespace {

constexpr Index leaf_side = 256;
constexpr Index stack_side = 96;  // a panel this wide fits the stack
constexpr Index in_place_side = 48;
constexpr Index cols_per_slab_row = 10;
constexpr Index thin_side = 32;     // for rows too few to fill a vector, which GEMM serves better
constexpr Index panel_bytes = 256;  // of one column, in the tallest tile

template <class T>
struct Triangular {
  View<const T> t;
  bool upper;
  bool unit;
  bool solves;
  Index all_rows;  ///< of x; the order of summation follows from them, and not from one thread's share

  Triangular part(Range range) const { return {t.block(range, range), upper, unit, solves, all_rows}; }
  bool is_leaf() const { return t.cols <= (2 * all_rows <= host_kernel<T>().lanes ? thin_side : leaf_side); }
};

template <class T>
class Leaf {
 public:
  Leaf(const Triangular<T>& triangular, T alpha, const View<T>& x)
      : triangular_(triangular),
        alpha_(alpha),
        x_(x),
        height_(std::min(triangular.all_rows, kernel_.broadcast.best.mr)),
        width_(std::min(kernel_.broadcast.max_cols(height_), max_corner_side<T>)),
        last_((x.cols - 1) / width_ * width_) {}

  /// Throws std::bad_alloc before it changes anything.
  void run() { x_.cols <= stack_side ? run_on_stack() : run_in_scratch(); }

 private:
  [[gnu::noinline]] void run_on_stack() const {
    alignas(buffer_alignment) std::array<std::byte, stack_side * panel_bytes> storage;
    sweep_panels({reinterpret_cast<T*>(storage.data())});
  }

  void run_in_scratch() {
    const Index side = x_.cols;
    const Index packed_elements = x_.rows > 2 * height_ ? round_up(side, width_) * side : 0;
    NativeNode node(thread_scratch(buffer_bytes(packed_elements, bytes_of<T>) + side * panel_bytes), 1);
    if (packed_elements > 0) pack_triangle(node.scratch<T>(packed_elements));
    sweep_panels(node.scratch<T>(side * panel_bytes / bytes_of<T>));
  }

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

  /// The last two panels are even, so that neither is too low to fill the pipelines.
  void sweep_panels(Address<T> room) const {
    for (Index begin = 0; begin < x_.rows;) {
      const Index left = x_.rows - begin;
      const Index rows = left > height_ && left < 2 * height_
                             ? (left / 2 + kernel_.lanes - 1) & -kernel_.lanes
                             : std::min(left, height_);
      sweep_copy(x_.block({begin, rows}, {0, x_.cols}), room);
      begin += rows;
    }
  }

  /// The tiles read a copy whose columns are aligned and close together, unless the panel is read too seldom
  /// to repay that.
  void sweep_copy(const View<T>& panel, Address<T> room) const {
    if (panel.row_stride == 1 && panel.cols <= in_place_side) return sweep(panel, panel);
    const View<T> copied{room, panel.rows, panel.cols, 1, (panel.rows + kernel_.lanes - 1) & -kernel_.lanes};
    copy_quickly(kernel_, panel, copied);
    if (panel.row_stride == 1 && !triangular_.solves) return sweep(copied, panel);
    sweep(copied, copied);
    copy_quickly(kernel_, copied, panel);
  }

  /// A solve needs the early columns' new values, and a product their old ones. `read` has them.
  [[gnu::flatten]] void sweep(const View<T>& read, const View<T>& panel) const {
    const View<const T>& t = triangular_.t;
    const bool upper = triangular_.upper;
    const bool solves = triangular_.solves;
    const Index sign = upper ? 1 : -1;
    CornerArgs<T> corner_args{sign * t.row_stride, sign * t.col_stride, sign * panel.col_stride, alpha_,
                              t.conjugated,        triangular_.unit};
    const auto& corners = solves ? corners_.solve : corners_.multiply;
    RegisterKernel<T> tile(kernel_.broadcast, solves ? T{-1} : alpha_, in_place<T>(read),
                           in_place(feed({0, 1})), solves ? alpha_ : T{1}, panel.col_stride);
    const Index step = upper == solves ? width_ : -width_;
    for (Index begin = step > 0 ? 0 : last_; begin >= 0 && begin <= last_; begin += step) {
      const Range cols = trip_at(begin, width_, panel.cols);
      const Range fed = early(cols);
      const auto corner = [&] {
        const Index first = upper ? cols.begin : cols.end() - 1;
        corners[cols.size](corner_args, &t(first, first), &panel(0, first), panel.rows);
      };
      if (!solves) corner();
      if (fed.size > 0) {
        tile.args.depth = fed.size;
        tile(&read(0, fed.begin), feed(cols).origin.get(), panel.block({0, panel.rows}, cols));
      }
      if (solves) {
        corner();
        corner_args.alpha = 1;  // the tiles scale all later columns
      }
    }
  }

  const Kernel<T>& kernel_ = host_kernel<T>();
  const CornerKernel<T>& corners_ = for_host<CornerKernel<T>>();
  const Triangular<T>& triangular_;
  T alpha_;
  const View<T>& x_;
  Index height_;  // of a panel of x's rows
  Index width_;
  Index last_;  // the first column of the last corner
  Address<T> packed_;
};

template <class T>
void sweep(const Triangular<T>& triangular, T alpha, const View<T>& x, std::optional<Index> threads);

/// The rows of x are independent, so each thread takes a slab of them through the whole triangle, unless
/// reading all of that would cost it more than it saves. Returns whether it did.
template <class T>
bool sweep_in_slabs(const Triangular<T>& triangular, T alpha, const View<T>& x,
                    std::optional<Index> threads) {
  if (threads == 1 || !(triangular.is_leaf() || x.rows > few)) return false;
  const ThreadLease lease(estimated_cycles({x.rows, x.cols, x.cols / 2 + 16}, host_traits<T>()), threads);
  if (lease.threads() == 1) return false;
  const Index slab = round_up(ceil_div(x.rows, lease.threads()), host_kernel<T>().lanes);
  if (!triangular.is_leaf() && slab * cols_per_slab_row < x.cols) return false;
  NativeNode({}, lease.threads()).loop(x.rows, slab, true, [&](NativeNode /*core*/, Range rows) {
    sweep(triangular, alpha, x.block(rows, {0, x.cols}), 1);
  });
  return true;
}

template <class T>
bool sweep_as_leaf(const Triangular<T>& triangular, T alpha, const View<T>& x) {
  if (!triangular.is_leaf()) return false;
  try {
    Leaf<T>(triangular, alpha, x).run();
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

/// Of a slab of `all_rows`.
template <class T>
void multiply_slab(const Product<T>& product, Index all_rows, std::optional<Index> threads) {
  if (all_rows <= few) return multiply_on_host(product, threads);
  ProductLayout whole = ProductLayout::of(product);
  whole.shape.m = all_rows;
  multiply_planned(host_kernel<T>(), product, pinned_request(whole, host_traits<T>()), threads);
}

/// x ← alpha·x·t, or alpha·x·t⁻¹.
template <class T>
void sweep(const Triangular<T>& triangular, T alpha, const View<T>& x, std::optional<Index> threads) {
  if (sweep_in_slabs(triangular, alpha, x, threads) || sweep_as_leaf(triangular, alpha, x)) return;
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
  multiply_slab<T>({solves ? T{-1} : alpha, columns(early), triangular.t.block(early, late),
                    solves ? alpha : T{1}, columns(late)},
                   triangular.all_rows, threads);
  sweep_part(solves ? late : early, solves ? T{1} : alpha);
}

}  // namespace

template <class T>
void apply_triangular(const Operation<T>& operation, std::optional<Index> threads) {
  if (operation.alpha == T{0}) return scale(NativeNode({}, 1), T{0}, operation.c);
  const bool right = operation.side == Side::right;
  sweep<T>({right ? operation.a : operation.a.transposed(), (operation.triangle == Triangle::upper) == right,
            operation.diagonal == Diagonal::unit, operation.routine == Routine::trsm,
            right ? operation.c.rows : operation.c.cols},
           operation.alpha, right ? operation.c : operation.c.transposed(), threads);
}

#define WEFT_INSTANTIATE(T) template void apply_triangular(const Operation<T>&, std::optional<Index>);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
