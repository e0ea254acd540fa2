// The register block of gemv and symv: a few columns go down together, with their part of x or of y in
// registers.
// Highway includes this file once for each instruction set.
#if defined(WEFT_SWEEP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_SWEEP_INL
#undef WEFT_SWEEP_INL
#else
#define WEFT_SWEEP_INL
#endif

#include <hwy/highway.h>

#include "gemm/kernels/reduce-inl.hpp"
#include "gemm/kernels/sums-inl.hpp"
#include "gemm/vector/sweep_kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

template <class T, SweepForm Form, int Cols>
class ColumnGroup {
 public:
  /// So many groups, one after another from column `first`.
  [[gnu::flatten, gnu::noinline]] static void run(const SweepArgs<T>& shared, Index first, Index groups) {
    const SweepArgs<T> args = shared;
    const Index whole = args.rows * parts & -lanes;
    const Index ragged = args.rows * parts - whole;
    V last_sums = hn::Zero(D{});  // a load would stall on a store of part of a vector
    for (Index col = first; col < first + groups * Cols; col += Cols) {
      ColumnGroup group(args, col);
      if (const bool reaches_end = group.whole_vectors(whole); reaches_end && ragged > 0)
        last_sums = hn::Add(last_sums, group.last_vector(whole, ragged));
      if constexpr (by_rows) group.add_to_col_sums();
    }
    if (by_cols && ragged > 0) add_first(last_sums, reinterpret_cast<R*>(args.row_sums) + whole, ragged);
  }

 private:
  using R = Real<T>;
  using D = hn::ScalableTag<R>;
  using V = hn::Vec<D>;
  static constexpr int parts = parts_of<T>;
  static constexpr Index lanes = lanes_of<D>;
  static constexpr Index line = 64 / bytes_of<R>;
  static constexpr Index ahead_bytes = 384;
  static constexpr bool by_cols = Form != SweepForm::turned;
  static constexpr bool by_rows = Form != SweepForm::plain;

  /// One column's entries, and what they are multiplied by.
  struct Factors {
    V a;
    V x;
  };

  HWY_INLINE ColumnGroup(const SweepArgs<T>& args, Index col) : args_(args), col_(col) {
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      a_[j] = reinterpret_cast<const R*>(args.a + (col + j) * args.stride);
      dots_[j] = hn::Zero(D{});
      if constexpr (by_cols)
        x_[j] = conjugate_if<T>(args.conjugate_x, D{},
                                copies_of(D{}, args.by_col[(col + j) * args.by_col_stride]));
    }
  }

  static HWY_INLINE void add_first(V added, R* to, Index count) {
    if (count == lanes) return hn::StoreU(hn::Add(hn::LoadU(D{}, to), added), D{}, to);
    store_first(hn::Add(load_first(D{}, to, count), added), D{}, to, count);
  }

  static HWY_INLINE V load_whole(const R* from) { return hn::LoadU(D{}, from); }

  /// One vector of rows. `keep(column, for_row, factors)` clears the lanes that do not count, in both
  /// factors, because zero times Inf is NaN. Returns what the rows' sums gain.
  template <class Load, class Keep>
  HWY_INLINE V step(Index at, Load load, Keep keep) {
    V sums = hn::Zero(D{});
    V x = sums;
    if constexpr (by_rows) {
      x = conjugate_if<T>(args_.conjugate_x != args_.hermitian, D{},
                          load(reinterpret_cast<const R*>(args_.by_row) + at));
    }
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      V a = load(a_[j] + at);
      if constexpr (is_complex<T> || Form == SweepForm::both) a = in_register(a);
      if constexpr (by_cols) {
        const Factors kept = keep(j, true, Factors{a, x_[j]});
        const Factor<T, D> factor(kept.x);
        sums = j == 0 ? factor.times(kept.a) : factor.times_plus(kept.a, sums);
      }
      if constexpr (by_rows) {
        const Factors kept = keep(j, false, Factors{a, x});
        dots_[j] = Factor<T, D>(kept.x).times_plus(kept.a, dots_[j]);
      }
    }
    return sums;
  }

  template <class Keep>
  HWY_INLINE void whole_step(Index at, Keep keep) {
    const V sums = step(at, load_whole, keep);
    if constexpr (by_cols) add_first(sums, reinterpret_cast<R*>(args_.row_sums) + at, lanes);
  }

  /// For the vector at `at`, of which so many lanes are in the matrix. Counts near zero are exact in R.
  HWY_INLINE auto on_stairs(Index at, Index count) const {
    const Stairs& stairs = args_.stairs;
    const V rows = real_parts<T>(hn::Iota(D{}, 0));
    const V first = hn::IfThenElse(hn::FirstN(D{}, count),
                                   hn::MulAdd(rows, hn::Set(D{}, static_cast<R>(stairs.down) / parts),
                                              hn::Set(D{}, static_cast<R>(stairs.at(at / parts, col_)))),
                                   hn::Set(D{}, R{-1e30}));
    return [first, this](int j, bool for_row, const Factors& all) HWY_ATTR {
      const V height = hn::Add(first, hn::Set(D{}, static_cast<R>(j * args_.stairs.across)));
      const V zero = hn::Zero(D{});
      const auto kept = for_row ? hn::Ge(height, zero) : hn::Gt(height, zero);
      const V least = hn::OddEven(hn::Set(D{}, args_.hermitian ? 1 : 0), zero);
      return Factors{hn::IfThenElseZero(is_complex<T> && for_row ? hn::Ge(height, least) : kept, all.a),
                     hn::IfThenElseZero(kept, all.x)};
    };
  }

  HWY_INLINE void stream(Index at, Index end) {
    const auto keep_all = [](int /*j*/, bool /*for_row*/, const Factors& all) HWY_ATTR { return all; };
    for (; args_.prefetch && at + line <= end; at += line) {
      WEFT_UNROLLED for (const R* column : a_) prefetch_bytes<1>(column + at, ahead_bytes);
      WEFT_UNROLLED for (Index lane = 0; lane < line; lane += lanes) whole_step(at + lane, keep_all);
    }
    for (; at < end; at += lanes) whole_step(at, keep_all);
  }

  /// Returns whether any entry lies after them.
  HWY_INLINE bool whole_vectors(Index whole) {
    if constexpr (Form == SweepForm::both) {
      const Range some = args_.stairs.rows_in({col_, Cols}, args_.rows);
      const Range all = args_.stairs.rows_within({col_, Cols}, args_.rows);
      const auto down = [](Index row) { return row * parts & -lanes; };
      const auto up = [=](Index row) { return std::min((row * parts + lanes - 1) & -lanes, whole); };
      const bool lower = args_.stairs.down > 0;
      const Index end = lower ? up(all.begin) : up(some.end());
      for (Index at = down(lower ? some.begin : all.end()); at < end; at += lanes)
        whole_step(at, on_stairs(at, lanes));
      stream(up(all.begin), down(all.end()));
      return some.size > 0 && some.end() * parts > whole;
    } else {
      stream(0, whole);
      return true;
    }
  }

  HWY_INLINE V last_vector(Index at, Index count) {
    const auto load = [count](const R* from) HWY_ATTR { return load_first(D{}, from, count); };
    if constexpr (Form == SweepForm::both) return step(at, load, on_stairs(at, count));
    return step(at, load, [count](int /*j*/, bool for_row, const Factors& all) HWY_ATTR {
      return Factors{all.a, for_row ? hn::IfThenElseZero(hn::FirstN(D{}, count), all.x) : all.x};
    });
  }

  HWY_INLINE void add_to_col_sums() {
    reduce_each<bytes_of<T>, Cols>(D{}, dots_);
    R* const sums = reinterpret_cast<R*>(args_.col_sums + col_);
    WEFT_UNROLLED for (Index at = 0; at < Cols * parts; at += lanes) {
      add_first(conjugate_if<T>(args_.hermitian, D{}, dots_[at / lanes]), sums + at,
                std::min(lanes, Cols * parts - at));
    }
  }

  const SweepArgs<T>& args_;
  Index col_;
  const R* a_[Cols];
  V x_[Cols];
  V dots_[Cols];
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
