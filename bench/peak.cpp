#include "bench/peak.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/peak.cpp"
#include <benchmark/benchmark.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
double fmas(T zero) {
  constexpr int chains = 12;  // more than latency times units on current CPUs
  constexpr int steps = 1 << 22;
  const hn::ScalableTag<T> d;
  // Values that keep changing, because a CPU draws less power, and may clock higher, on constant ones.
  const auto factor = hn::Set(d, zero - static_cast<T>(0.9999999));
  const auto addend = hn::Iota(d, zero + static_cast<T>(0.37));
  hn::Vec<decltype(d)> sums[chains];
  _Pragma("GCC unroll 12") for (int i = 0; i < chains; ++i) sums[i] =
      hn::Iota(d, zero + static_cast<T>(i * 0.731));
  for (int step = 0; step < steps; ++step) {
    _Pragma("GCC unroll 12") for (auto& sum : sums) sum = hn::MulAdd(sum, factor, addend);
  }
  auto total = hn::Zero(d);
  _Pragma("GCC unroll 12") for (const auto& sum : sums) total = hn::Add(total, sum);
  benchmark::DoNotOptimize(hn::GetLane(hn::SumOfLanes(d, total)));
  return 2.0 * chains * steps * static_cast<double>(hn::Lanes(d));
}

double float_fmas(float zero) { return fmas(zero); }
double double_fmas(double zero) { return fmas(zero); }

}  // namespace weft::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::bench {

HWY_EXPORT(float_fmas);
HWY_EXPORT(double_fmas);

double run_fmas(float zero) { return HWY_DYNAMIC_DISPATCH(float_fmas)(zero); }
double run_fmas(double zero) { return HWY_DYNAMIC_DISPATCH(double_fmas)(zero); }

}  // namespace weft::bench
#endif
