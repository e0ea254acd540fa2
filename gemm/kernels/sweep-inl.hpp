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

/// A sum of products a·x. A complex one that is `Split` takes two registers, and in return no shuffles.
template <class T, class D, bool Split>
class ProductSum {
 public:
  using V = hn::Vec<D>;

  HWY_INLINE void clear() { sum_ = by_imaginary_ = hn::Zero(D{}); }

  HWY_INLINE void add(V a, V x) {
    if constexpr (Split) {
      sum_ = hn::MulAdd(a, hn::DupEven(x), sum_);
      by_imaginary_ = hn::MulAdd(a, hn::DupOdd(x), by_imaginary_);
    } else {
      sum_ = Factor<T, D>(x).times_plus(a, sum_);
    }
  }

  HWY_INLINE V total() const {
    if constexpr (Split) return hn::Add(sum_, hn::Reverse2(D{}, conjugate_if<T>(true, D{}, by_imaginary_)));
    return sum_;
  }

 private:
  V sum_;
  V by_imaginary_;
};

template <class T, SweepForm Form, int Cols>
class ColumnGroup {
 public:
  /// So many groups, one after another from column `first`.
  [[gnu::flatten, gnu::noinline]] static void run(const SweepArgs<T>& __restrict args, Index first,
                                                  Index groups) {
    const Index whole = args.rows * parts & -lanes;
    const Index ragged = args.rows * parts - whole;
    R* const last = reinterpret_cast<R*>(args.row_sums) + (by_cols ? whole : 0);
    // They stay in a register, because a load would stall on a store of part of a vector.
    V last_sums = by_cols && ragged > 0 ? load_first(D{}, last, ragged) : hn::Zero(D{});
    for (Index col = first; col < first + groups * Cols; col += Cols) {
      ColumnGroup group(args, col);
      group.run_down(whole, ragged, last_sums);
      if constexpr (by_rows) group.add_to(reinterpret_cast<R*>(args.col_sums + col), args.hermitian);
    }
    if (by_cols && ragged > 0) store_first(last_sums, D{}, last, ragged);
  }

 private:
  using R = Real<T>;
  using D = hn::ScalableTag<R>;
  using V = hn::Vec<D>;
  using Sum = ProductSum<T, D, is_complex<T> && Form != SweepForm::both && Cols <= 4>;
  static constexpr int parts = parts_of<T>;
  static constexpr Index lanes = lanes_of<D>;
  static constexpr Index line = 64 / bytes_of<R>;
  static constexpr Index ahead_bytes = 384;
  static constexpr std::array<R, 16> counting{0, 1, 2,  3,  4,  5,  6,  7,
                                              8, 9, 10, 11, 12, 13, 14, 15};  // Iota is a loop
  static constexpr bool by_cols = Form != SweepForm::turned;
  static constexpr bool by_rows = Form != SweepForm::plain;

  /// One column's entries, and what they are multiplied by.
  struct Factors {
    V a;
    V x;
  };

  HWY_INLINE ColumnGroup(const SweepArgs<T>& args, Index col)
      : stairs_{args.stairs.at(0, col), args.stairs.down, args.stairs.across},
        rows_(args.rows),
        by_row_(reinterpret_cast<const R*>(args.by_row)),
        row_sums_(reinterpret_cast<R*>(args.row_sums)),
        conjugate_by_row_(args.conjugate_x != args.hermitian),
        hermitian_(args.hermitian),
        prefetch_(args.prefetch) {
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      a_[j] = reinterpret_cast<const R*>(args.a + (col + j) * args.stride);
      dots_[j].clear();
      if constexpr (by_cols)
        x_[j] = conjugate_if<T>(args.conjugate_x, D{},
                                copies_of(D{}, args.by_col[(col + j) * args.by_col_stride]));
    }
  }

  /// One vector of rows. `keep(column, for_row, factors)` clears the lanes that do not count, in both
  /// factors, because zero times Inf is NaN. Returns what the rows' sums gain.
  template <class Load, class Keep>
  HWY_INLINE V step(Index at, Load load, Keep keep) {
    Sum sums[2];  // one long chain of FMAs would hold up the steps after it
    sums[0].clear(), sums[1].clear();
    V x = hn::Zero(D{});
    if constexpr (by_rows) x = conjugate_if<T>(conjugate_by_row_, D{}, load(by_row_ + at));
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      V a = load(a_[j] + at);
      if constexpr (is_complex<T> || Form == SweepForm::both) a = in_register(a);
      if constexpr (by_cols) {
        const Factors kept = keep(j, true, Factors{a, x_[j]});
        sums[j / 4].add(kept.a, kept.x);
      }
      if constexpr (by_rows) {
        const Factors kept = keep(j, false, Factors{a, x});
        dots_[j].add(kept.a, kept.x);
      }
    }
    return Cols > 4 ? hn::Add(sums[0].total(), sums[1].total()) : sums[0].total();
  }

  template <class Keep>
  HWY_INLINE void whole_step(Index at, Keep keep) {
    const V sums = step(
        at, [](const R* from) WEFT_INLINED { return hn::LoadU(D{}, from); }, keep);
    if constexpr (by_cols) hn::StoreU(hn::Add(hn::LoadU(D{}, row_sums_ + at), sums), D{}, row_sums_ + at);
  }

  /// For the vector at `at`, of which so many lanes are in the matrix. Heights near zero are exact in R.
  HWY_INLINE auto on_stairs(Index at, Index count) const {
    const V rows = hn::Mul(real_parts<T>(hn::LoadU(D{}, counting.data())),
                           hn::Set(D{}, static_cast<R>(stairs_.down) / parts));
    const V first = hn::IfThenElse(hn::FirstN(D{}, count),
                                   hn::Add(rows, hn::Set(D{}, static_cast<R>(stairs_.at(at / parts, 0)))),
                                   hn::Set(D{}, R{-1e30}));
    const V across = hn::Set(D{}, static_cast<R>(stairs_.across));
    const V least_of_a = hn::OddEven(hn::Set(D{}, hermitian_ ? 1 : 0), hn::Zero(D{}));
    return [=](int j, bool for_row, const Factors& all) WEFT_INLINED {
      const V height = j == 0 ? first : hn::MulAdd(hn::Set(D{}, static_cast<R>(j)), across, first);
      const auto kept = for_row ? hn::Ge(height, hn::Zero(D{})) : hn::Gt(height, hn::Zero(D{}));
      return Factors{hn::IfThenElseZero(is_complex<T> && for_row ? hn::Ge(height, least_of_a) : kept, all.a),
                     hn::IfThenElseZero(kept, all.x)};
    };
  }

  HWY_INLINE void stream(Index at, Index end) {
    const auto keep_all = [](int /*j*/, bool /*for_row*/, const Factors& all) WEFT_INLINED { return all; };
    for (; HWY_UNLIKELY(prefetch_) && at + line <= end; at += line) {
      WEFT_UNROLLED for (const R* column : a_) prefetch_bytes<1>(column + at, ahead_bytes);
      WEFT_UNROLLED for (Index lane = 0; lane < line; lane += lanes) whole_step(at + lane, keep_all);
    }
    for (; at < end; at += lanes) whole_step(at, keep_all);
  }

  /// Through the whole vectors, and then the `ragged` lanes that are left.
  HWY_INLINE void run_down(Index whole, Index ragged, V& last_sums) {
    const auto load_last = [ragged](const R* from) WEFT_INLINED { return load_first(D{}, from, ragged); };
    if constexpr (Form == SweepForm::both) {
      const Range some = stairs_.rows_in({0, Cols}, rows_);
      const Range all = stairs_.rows_within({0, Cols}, rows_);
      const auto down = [](Index row) { return row * parts & -lanes; };
      const auto up = [=](Index row) { return std::min((row * parts + lanes - 1) & -lanes, whole); };
      const bool lower = stairs_.down > 0;
      const Index end = up(lower ? all.begin : some.end());
      for (Index at = down(lower ? some.begin : all.end()); at < end; at += lanes)
        whole_step(at, on_stairs(at, lanes));
      stream(up(all.begin), down(all.end()));
      if (ragged == 0 || some.size == 0 || some.end() * parts <= whole) return;
      if (all.begin * parts > whole || all.end() < rows_) {
        last_sums = hn::Add(last_sums, step(whole, load_last, on_stairs(whole, ragged)));
        return;
      }
    } else {
      stream(0, whole);
      if (ragged == 0) return;
    }
    const auto keep_first = [ragged](int /*j*/, bool for_row, const Factors& all) WEFT_INLINED {
      return Factors{all.a, for_row ? hn::IfThenElseZero(hn::FirstN(D{}, ragged), all.x) : all.x};
    };
    last_sums = hn::Add(last_sums, step(whole, load_last, keep_first));
  }

  /// In exact pieces, so that no load overlaps the last group's store.
  template <Index Count, class Tag>
  static HWY_INLINE void add_first(Tag d, hn::Vec<Tag> added, R* to) {
    if constexpr (Count >= lanes_of<Tag>) {
      hn::StoreU(hn::Add(hn::LoadU(d, to), added), d, to);
    } else {
      const hn::Half<Tag> half;
      constexpr Index rest = Count - lanes_of<Tag> / 2;
      add_first<Count>(half, hn::LowerHalf(half, added), to);
      if constexpr (rest > 0) add_first<rest>(half, hn::UpperHalf(half, added), to + Count - rest);
    }
  }

  HWY_INLINE void add_to(R* col_sums, bool conjugate) const {
    V totals[Cols];
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) totals[j] = dots_[j].total();
    reduce_each<bytes_of<T>, Cols>(D{}, totals);
    constexpr Index whole = Cols * parts / lanes;
    WEFT_UNROLLED for (Index v = 0; v < whole; ++v)
        add_first<lanes>(D{}, conjugate_if<T>(conjugate, D{}, totals[v]), col_sums + v * lanes);
    if constexpr (Cols * parts % lanes > 0)
      add_first<Cols * parts % lanes>(D{}, conjugate_if<T>(conjugate, D{}, totals[whole]),
                                      col_sums + whole * lanes);
  }

  Stairs stairs_;
  Index rows_;
  const R* by_row_;
  R* row_sums_;
  bool conjugate_by_row_;
  bool hermitian_;
  bool prefetch_;
  const R* a_[Cols];
  V x_[Cols];
  Sum dots_[Cols];
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
