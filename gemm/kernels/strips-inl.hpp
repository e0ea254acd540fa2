// Multiplies the strips of a sparse segment; model/segment.hpp has their layout.
// Highway includes this file once for each instruction set.
#if defined(WEFT_STRIPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_STRIPS_INL
#undef WEFT_STRIPS_INL
#else
#define WEFT_STRIPS_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "gemm/kernels/tile-inl.hpp"
#include "model/segment.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::HWY_NAMESPACE {

/// One load for each element. A gather instruction is slower on AMD, and on Intel under Downfall's microcode.
template <class T, class D, class Code>
HWY_INLINE hn::Vec<D> gather(D d, const T* x, const Code* codes) {
  constexpr Index count = lanes_of<D> / parts_of<T>;
  if constexpr (count == 1) {
    return hn::LoadU(d, reinterpret_cast<const Real<T>*>(x + *codes));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, gather(half, x, codes + count / 2), gather(half, x, codes));
  }
}

/// Clears x where the value is padding, because zero times Inf is NaN.
template <class D>
HWY_INLINE hn::Vec<D> unless_padding(D d, hn::Vec<D> values, hn::Vec<D> x) {
  const hn::RebindToUnsigned<D> bits;
  return hn::IfThenZeroElse(
      hn::RebindMask(d, hn::Eq(hn::BitCast(bits, values), hn::BitCast(bits, hn::SignBit(d)))), x);
}

template <class T>
class StripReader {
 public:
  HWY_INLINE StripReader(const Segment& segment, const std::byte* data, const T* x, T* sums)
      : values_(reinterpret_cast<const R*>(data)),
        words_(reinterpret_cast<const std::uint32_t*>(data + segment.words_at)),
        shorts_(reinterpret_cast<const std::uint16_t*>(data + segment.shorts_at)),
        x_(x),
        sums_(sums) {}

  HWY_INLINE void diagonal_slice() {
    R* const to = reinterpret_cast<R*>(sums_ + *words_++);
    const Index steps = *words_++;
    slice(
        steps, to,
        [&](int v)
            WEFT_INLINED { return hn::LoadU(D{}, reinterpret_cast<const R*>(x_ + *words_) + v * lanes); },
        [&] { ++words_; });
  }

  template <bool Wide>
  HWY_INLINE void gathered_slice() {
    const std::uint16_t* const rows = std::exchange(shorts_, shorts_ + height);
    const Index steps = *words_++;
    auto*& code = codes<Wide>();
    alignas(64) R sums[height * parts];
    slice(
        steps, sums, [&](int v) WEFT_INLINED { return gather(D{}, x_, code + v * lanes / parts); },
        [&] { code += height; });
    WEFT_UNROLLED for (Index i = 0; i < height; ++i)
        std::memcpy(static_cast<void*>(sums_ + rows[i]), sums + i * parts, sizeof(T));
  }

  template <bool Wide>
  HWY_INLINE void plain_row() {
    using Element = hn::CappedTag<R, parts>;
    using Few = hn::CappedTag<R, 4 * parts>;
    constexpr Index few = lanes_of<Few> / parts;
    R* const to = reinterpret_cast<R*>(sums_ + *shorts_++);
    Index left = *words_++;
    auto*& code = codes<Wide>();
    const auto step = [&]<class Tag>(Tag d, hn::Vec<Tag> sum) WEFT_INLINED {
      sum = Factor<T, Tag>(hn::LoadU(d, values_)).times_plus(gather(d, x_, code), sum);
      values_ += lanes_of<Tag>, code += lanes_of<Tag> / parts;
      return sum;
    };
    auto total = hn::Zero(Element{});
    if (left >= 2 * few) {
      auto even = hn::Zero(Few{});
      auto odd = even;
      for (; left >= 2 * few; left -= 2 * few) even = step(Few{}, even), odd = step(Few{}, odd);
      if (left >= few) even = step(Few{}, even), left -= few;
      total = sum_of_elements<Element>(Few{}, hn::Add(even, odd));
    }
    for (; left > 0; --left) total = step(Element{}, total);
    hn::StoreU(total, Element{}, to);
  }

  /// A column's last vector may run on into the next column. Those lanes' sums are overwritten later.
  template <int Side, bool Padded>
  HWY_INLINE void block_row() {
    using Tall = hn::CappedTag<R, std::bit_ceil(std::size_t{Side * parts})>;
    constexpr Index width = lanes_of<Tall>;
    constexpr int vectors = ceil_div(Side * parts, width);
    constexpr int chains = std::clamp(8 / vectors / parts, 1, Side);
    hn::Vec<Tall> sums[chains][vectors];
    WEFT_UNROLLED for (auto& chain : sums) { WEFT_UNROLLED for (auto& sum : chain) sum = hn::Zero(Tall{}); }
    for (Index steps = *words_++; steps > 0; --steps, values_ += Side * Side * parts) {
      const T* const x = x_ + *words_++;
      prefetch_bytes<Side * Side * bytes_of<T>>(values_, ahead_bytes);
      WEFT_UNROLLED for (int j = 0; j < Side; ++j) {
        const auto copies = copies_of(Tall{}, x[j]);
        WEFT_UNROLLED for (int v = 0; v < vectors; ++v) {
          const auto values = hn::LoadU(Tall{}, values_ + j * Side * parts + v * width);
          auto& sum = sums[j % chains][v];
          sum = (Padded ? Factor<T, Tall>(unless_padding(Tall{}, values, copies)) : Factor<T, Tall>(x[j]))
                    .times_plus(values, sum);
        }
      }
    }
    WEFT_UNROLLED for (int v = 0; v < vectors; ++v) {
      WEFT_UNROLLED for (int chain = 1; chain < chains; ++chain) sums[0][v] =
          hn::Add(sums[0][v], sums[chain][v]);
      hn::StoreU(sums[0][v], Tall{}, reinterpret_cast<R*>(sums_) + v * width);
    }
    sums_ += Side;
  }

 private:
  using R = Real<T>;
  using D = hn::ScalableTag<R>;
  static constexpr int parts = parts_of<T>;
  static constexpr Index lanes = lanes_of<D>;
  static constexpr Index height = slice_bytes / bytes_of<T>;
  static constexpr Index ahead_bytes = 1024;

  template <bool Wide>
  HWY_INLINE auto*& codes() {
    if constexpr (Wide) {
      return words_;
    } else {
      return shorts_;
    }
  }

  /// `x_of(vector)` is what this step's values are multiplied by.
  template <class X, class Advance>
  HWY_INLINE void slice(Index steps, R* to, X x_of, Advance advance) {
    constexpr int vectors = height * parts / lanes;
    hn::Vec<D> sums[vectors];
    WEFT_UNROLLED for (auto& sum : sums) sum = hn::Zero(D{});
    for (; steps > 0; --steps, values_ += height * parts, advance()) {
      prefetch_bytes<1>(values_, ahead_bytes);
      WEFT_UNROLLED for (int v = 0; v < vectors; ++v) {
        const auto values = in_register(hn::LoadU(D{}, values_ + v * lanes));
        sums[v] = Factor<T, D>(values).times_plus(unless_padding(D{}, values, x_of(v)), sums[v]);
      }
    }
    WEFT_UNROLLED for (int v = 0; v < vectors; ++v) hn::StoreU(sums[v], D{}, to + v * lanes);
  }

  const R* values_;
  const std::uint32_t* words_;
  const std::uint16_t* shorts_;
  const T* x_;
  T* sums_;
};

}  // namespace weft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
