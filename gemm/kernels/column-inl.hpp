// Moves a column of any height between memory and registers, touching nothing beyond its end.
// Highway includes this file once for each instruction set.
#if defined(WEFT_COLUMN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_COLUMN_INL
#undef WEFT_COLUMN_INL
#else
#define WEFT_COLUMN_INL
#endif

#include <hwy/highway.h>

#include "model/dtype.hpp"

/// Loops over a tile must vanish, or its accumulators would live in memory.
/// Instrumented and unrolled, they would take many minutes to compile.
#if defined(__SANITIZE_ADDRESS__)
#define WEFT_UNROLLED
#else
#define WEFT_UNROLLED _Pragma("GCC unroll 32")
#endif

/// For lambdas. One that is inlined late pins all that it refers to in memory, accumulators included.
#define WEFT_INLINED HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
inline constexpr Index lanes_of = hn::MaxLanes(D{});

/// Hides where a pointer or an offset came from. The compiler would otherwise give every column of a wide
/// tile an address register of its own, and run out.
template <class Word>
HWY_INLINE Word opaque(Word word) {
  asm("" : "+r"(word));
  return word;
}

/// Prefetches use plain numbers for addresses, because they may harmlessly run past the end of a matrix.
HWY_INLINE std::intptr_t address_of(const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); }

HWY_INLINE void prefetch_line(std::intptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

template <Index Bytes>
HWY_INLINE void prefetch_bytes(const void* from, Index bytes_ahead) {
  WEFT_UNROLLED for (Index line = 0; line < Bytes; line += 64)
      prefetch_line(address_of(from) + bytes_ahead + line);
}

/// The first `count` lanes, and zeros after them.
template <class D>
HWY_INLINE hn::Vec<D> load_first(D d, const hn::TFromD<D>* from, Index count) {
  // Highway's masks for less than 128 bits may have their spare lanes set.
  if constexpr ((HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2) &&
                lanes_of<D> * bytes_of<hn::TFromD<D>> >= 16) {
    return hn::MaskedLoad(hn::FirstN(d, count), d, from);
  } else if constexpr (lanes_of<D> == 1) {
    return count > 0 ? hn::LoadU(d, from) : hn::Zero(d);
  } else {
    // Elsewhere Highway's masked load reads the whole vector, which may cross into an unreadable page.
    constexpr Index half_lanes = lanes_of<D> / 2;
    const hn::Half<D> half;
    if (count == lanes_of<D>) return hn::LoadU(d, from);
    if (count <= half_lanes) return hn::ZeroExtendVector(d, load_first(half, from, count));
    return hn::Combine(d, load_first(half, from + half_lanes, count - half_lanes), hn::LoadU(half, from));
  }
}

template <class D>
HWY_INLINE void store_first(hn::Vec<D> vector, D d, hn::TFromD<D>* to, Index count) {
  if constexpr (HWY_TARGET == HWY_AVX3 && lanes_of<D> * bytes_of<hn::TFromD<D>> >= 16) {
    hn::BlendedStore(vector, hn::FirstN(d, count), d, to);
  } else if (count == lanes_of<D>) {
    hn::StoreU(vector, d, to);
  } else if constexpr (lanes_of<D> != 1) {
    // In pieces, because AVX2's masked store is slow on AMD.
    constexpr Index half_lanes = lanes_of<D> / 2;
    const hn::Half<D> half;
    auto rest = hn::LowerHalf(half, vector);
    if (count >= half_lanes) {
      hn::StoreU(rest, half, to);
      rest = hn::UpperHalf(half, vector);
      to += half_lanes;
      count -= half_lanes;
    }
    store_first(rest, half, to, count);
  }
}

/// A column that needs `Vectors` vectors. The last ends where the column does, overlapping the one before,
/// so a ragged edge needs no mask and no code of its own.
template <class D, int Vectors>
class Column {
 public:
  using R = hn::TFromD<D>;

  HWY_INLINE explicit Column(Index height) : last_(height - lanes_of<D>) {}

  HWY_INLINE hn::Vec<D> load(const R* column, int vector) const {
    return hn::LoadU(D{}, column + offset(vector));
  }
  HWY_INLINE void store(hn::Vec<D> value, R* column, int vector) const {
    hn::StoreU(value, D{}, column + offset(vector));
  }

 private:
  HWY_INLINE Index offset(int vector) const { return vector == Vectors - 1 ? last_ : vector * lanes_of<D>; }

  Index last_;
};

/// A column within one vector. The spare lanes hold quiet NaNs: zeros would raise "invalid" on meeting Inf.
template <class D>
class Column<D, 1> {
 public:
  using R = hn::TFromD<D>;

  HWY_INLINE explicit Column(Index height)
      : spare_(hn::IfThenZeroElse(hn::FirstN(D{}, height), hn::NaN(D{}))), height_(height) {}

  HWY_INLINE hn::Vec<D> load(const R* column, int /*vector*/) const {
    return hn::Or(load_first(D{}, column, height_), spare_);
  }
  HWY_INLINE void store(hn::Vec<D> value, R* column, int /*vector*/) const {
    store_first(value, D{}, column, height_);
  }

 private:
  hn::Vec<D> spare_;
  Index height_;
};

/// A column of interleaved matrices, of which a vector holds one entry of all or some.
template <class D>
struct InterleavedColumn {
  using R = hn::TFromD<D>;

  HWY_INLINE hn::Vec<D> load(const R* column, int row) const {
    return hn::LoadU(D{}, column + row * interleave_width<R>);
  }
  HWY_INLINE void store(hn::Vec<D> value, R* column, int row) const {
    hn::StoreU(value, D{}, column + row * interleave_width<R>);
  }
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
