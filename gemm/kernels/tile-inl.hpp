// The one register tile: the micro-kernel for every element type, form, tile shape, stride and edge.
// Highway includes this file once for each instruction set.
#if defined(WEFT_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_TILE_INL
#undef WEFT_TILE_INL
#else
#define WEFT_TILE_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "gemm/kernel.hpp"
#include "gemm/kernels/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// The sum of a vector's elements, as a vector of one element. The rest of its register holds copies, which
/// can raise no flag that the element does not.
template <class Element, class D>
HWY_INLINE hn::Vec<Element> sum_of_elements(D d, hn::Vec<D> vector) {
  constexpr Index lane_bytes = bytes_of<hn::TFromD<D>>;
  constexpr Index element_bytes = lanes_of<Element> * lane_bytes;
  const hn::Half<D> half;
  if constexpr (lanes_of<D> * lane_bytes > 16) {
    return sum_of_elements<Element>(half, hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  } else if constexpr (element_bytes == 16) {
    return vector;
  } else {
    vector = hn::Add(vector, hn::CombineShiftRightBytes<8>(d, vector, vector));
    if constexpr (element_bytes == 8) {
      return hn::LowerHalf(half, vector);
    } else {
      return hn::LowerHalf(Element{}, hn::LowerHalf(half, hn::Add(vector, hn::Reverse2(d, vector))));
    }
  }
}

/// Each step multiplies `Vectors` vectors of A by `Cols` vectors of B. In the broadcast form those are a
/// column of A and copies of single entries of B. In the dot form they are stretches of k, of rows and of
/// columns. In the interleaved form they are single entries, of as many problems as there are lanes.
template <class T, class D, TileForm Form, int Vectors, int Cols>
class Tile {
 public:
  [[gnu::flatten]] static void run(const TileArgs<T>& args, const T* a, const T* b, T* c, Index rows,
                                   Index /*cols*/) {
    multiply(args, a, b, c, rows);
  }

  /// Full tiles, one below another. When k is small, a call for each would cost as much as its arithmetic.
  [[gnu::flatten]] static void run_strip(const TileArgs<T>& args, const T* a, const T* b, T* c, Index rows,
                                         Index /*cols*/) {
    constexpr Index height = Vectors * lanes_of<D> / parts;
    for (Index row = 0; row < rows; row += height) multiply(args, a + row, b, c + row, height);
  }

  /// A tiny tile takes as long to set up as to run, so that is done once.
  [[gnu::flatten]] static void run_series(const TileArgs<T>& shared, const Series<T>& series, const T* a,
                                          const T* b, T* c, Index rows) {
    TileArgs<T> args = shared;
    if constexpr (is_tiny) args.prefetch = nullptr;
    const Column<D, Vectors> column(rows * parts);
    const auto [all_a, all_b, all_c, count] = series;
    const Index into_a = a - all_a[0], into_b = b - all_b[0], into_c = c - all_c[0];
    for (Index p = 0; p < count; ++p) {
      Tile(args, reinterpret_cast<const R*>(all_a[p] + into_a), reinterpret_cast<const R*>(all_b[p] + into_b))
          .broadcast(args, column, reinterpret_cast<R*>(all_c[p] + into_c));
    }
  }

 private:
  using R = Real<T>;
  using V = hn::Vec<D>;
  static constexpr int parts = parts_of<T>;
  static constexpr int group_cols = 4;  // columns of B that share a base pointer
  static constexpr int groups = (Cols + group_cols - 1) / group_cols;
  static constexpr bool is_tiny = Vectors * Cols * parts <= 6 && groups == 1;

  static HWY_INLINE void multiply(const TileArgs<T>& args, const T* a, const T* b, T* c, Index rows) {
    Tile tile(args, reinterpret_cast<const R*>(a), reinterpret_cast<const R*>(b));
    if constexpr (Form == TileForm::broadcast) {
      tile.broadcast(args, Column<D, Vectors>(rows * parts), reinterpret_cast<R*>(c));
    } else if constexpr (Form == TileForm::dot) {
      tile.dot(args, reinterpret_cast<R*>(c));
    } else {
      tile.interleaved(args, reinterpret_cast<R*>(c));
    }
  }

  HWY_INLINE Tile(const TileArgs<T>& args, const R* a, const R* b)
      : a_(a),
        b_stride_(args.b_stride * parts),
        three_b_strides_(Cols < group_cols ? 0 : opaque(3 * b_stride_ * bytes_of<R>)) {
    WEFT_UNROLLED for (int g = 0; g < groups; ++g) b_[g] = b + b_stride_ * g * group_cols;
  }

  /// The cache lines of `Count` vectors.
  template <int Count>
  static HWY_INLINE void prefetch(const R* from, Index elements_ahead) {
    prefetch_bytes<Count * lanes_of<D> * bytes_of<R>>(from, elements_ahead * bytes_of<T>);
  }

  /// Each is one addressing mode.
  HWY_INLINE const R* b_column(int j) const {
    const char* const group = reinterpret_cast<const char*>(b_[j / group_cols]);
    if (j % group_cols == 3) return reinterpret_cast<const R*>(group + three_b_strides_);
    return b_[j / group_cols] + j % group_cols * b_stride_;
  }

  template <class LoadA, class LoadB>
  HWY_INLINE void step(LoadA load_a, LoadB load_b, Index a_step, Index b_step) {
    V from_a[Vectors];
    WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) from_a[v] = in_register(load_a(a_, v));
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      WEFT_UNROLLED for (int part = 0; part < parts; ++part) {
        const V from_b = load_b(b_column(j), part);
        WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) {
          sums_.at[part][j][v] = hn::MulAdd(from_a[v], from_b, sums_.at[part][j][v]);
        }
      }
    }
    a_ = opaque(a_ + a_step);
    WEFT_UNROLLED for (const R*& group : b_) group = opaque(group + b_step);
  }

  static HWY_INLINE V part_of(V elements, int part) {
    if constexpr (is_complex<T>) return part == 0 ? hn::DupEven(elements) : hn::DupOdd(elements);
    return in_register(elements);
  }

  /// At least once.
  template <class Body>
  static HWY_INLINE void repeat(Index count, Body body) {
    do body();
    while (--count != 0);
  }

  /// Not a lambda: one that another refers to keeps the accumulators in memory.
  HWY_INLINE void one_k(const Column<D, Vectors>& column, Index a_step, Index b_step) {
    step([column](const R* a, int v) WEFT_INLINED { return column.load(a, v); },
         [](const R* b, int part) WEFT_INLINED { return hn::Set(D{}, b[part]); }, a_step, b_step);
  }

  HWY_INLINE void broadcast(const TileArgs<T>& args, const Column<D, Vectors>& column, R* c) {
    const Index a_step = args.a_step * parts;
    const Index b_step = args.b_step * parts;
    // Narrow tiles are for products in cache, where the registers that prefetching takes would cost time.
    const Prefetch* const ahead = lanes_of<D> == lanes_of<hn::ScalableTag<R>> ? args.prefetch : nullptr;
    if (HWY_UNLIKELY(ahead != nullptr)) {
      WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
        // One more line than vectors, for a column that is not aligned.
        prefetch_bytes<Vectors * lanes_of<D> * bytes_of<R> + 1>(c,
                                                                (ahead->c + j * args.c_stride) * bytes_of<T>);
      }
    }
    if (HWY_UNLIKELY(ahead != nullptr) && ahead->b_columns != 0) {
      WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
        prefetch_bytes<1>(b_[0], (ahead->b_columns + j * args.b_stride) * bytes_of<T>);
        prefetch_bytes<1>(b_[0], (ahead->b_columns + j * args.b_stride + args.depth - 1) * bytes_of<T>);
      }
    }
    if (HWY_LIKELY(ahead == nullptr || (ahead->a | ahead->b) == 0)) {
      if constexpr (!is_tiny) {
        repeat(args.depth, [&]() WEFT_INLINED { one_k(column, a_step, b_step); });
      } else {  // the loop itself would take as long as a step
        if (args.depth % 2 != 0) one_k(column, a_step, b_step);
        for (Index pairs = args.depth >> 1; pairs != 0; --pairs)
          one_k(column, a_step, b_step), one_k(column, a_step, b_step);
      }
    } else {
      const Index b_pace = ahead->b_pace * bytes_of<T>;
      std::intptr_t next_b = address_of(b_[0]) + ahead->b * bytes_of<T>;
      const Index a_ahead = ahead->a;
      const auto fetching = [&](bool a_too) WEFT_INLINED {
        Index left = args.depth;
        do {
          if (a_too) prefetch<Vectors>(a_, a_ahead);
          prefetch_line(next_b);
          next_b += b_pace;
          one_k(column, a_step, b_step);
        } while (--left != 0);
      };
      a_ahead == 0 ? fetching(false) : fetching(true);
    }
    sums_.join_parts(args);
    sums_.update(args, column, c);
  }

  HWY_INLINE void dot(const TileArgs<T>& args, R* c) {
    const Index a_stride = args.a_stride * parts;
    const auto one_vector_of_k = [&](auto load, const Prefetch* ahead) WEFT_INLINED {
      const auto load_a = [&](const R* a, int row) WEFT_INLINED {
        if (ahead != nullptr) prefetch<1>(a + row * a_stride, ahead->a);
        return load(a + row * a_stride);
      };
      const auto load_b = [&](const R* b, int part) WEFT_INLINED {
        if (ahead != nullptr && part == 0) prefetch<1>(b, ahead->b);
        return part_of(load(b), part);
      };
      step(load_a, load_b, lanes_of<D>, lanes_of<D>);
    };
    const auto whole = [](const R* from) WEFT_INLINED { return hn::LoadU(D{}, from); };
    Index remaining = args.depth * parts;
    if (args.prefetch != nullptr) {
      for (const Prefetch ahead = *args.prefetch; remaining >= lanes_of<D>; remaining -= lanes_of<D>)
        one_vector_of_k(whole, &ahead);
    }
    for (; remaining >= lanes_of<D>; remaining -= lanes_of<D>) one_vector_of_k(whole, nullptr);
    if (remaining > 0)
      one_vector_of_k([&](const R* from) WEFT_INLINED { return load_first(D{}, from, remaining); }, nullptr);
    sums_.join_parts(args);

    using Element = hn::CappedTag<R, parts>;
    Sums<T, Element, Vectors, Cols> entries;
    WEFT_UNROLLED for (int j = 0; j < Cols; ++j) {
      WEFT_UNROLLED for (int v = 0; v < Vectors; ++v) {
        entries.at[0][j][v] = sum_of_elements<Element>(D{}, sums_.at[0][j][v]);
      }
    }
    entries.update(args, Column<Element, Vectors>(Vectors * parts), c);
  }

  HWY_INLINE void interleaved(const TileArgs<T>& args, R* c) {
    const Index a_stride = args.a_stride * parts;
    repeat(args.depth, [&]() WEFT_INLINED {
      step([&](const R* a, int row) WEFT_INLINED { return hn::LoadU(D{}, a + row * a_stride); },
           [](const R* b, int part) WEFT_INLINED { return part_of(hn::LoadU(D{}, b), part); },
           args.a_step * parts, args.b_step * parts);
    });
    sums_.join_parts(args);
    sums_.update(args, InterleavedColumn<D>{}, c);
  }

  const R* a_;
  const R* b_[groups];
  Index b_stride_;
  Index three_b_strides_;  // in bytes
  Sums<T, D, Vectors, Cols> sums_;
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
