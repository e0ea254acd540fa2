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

template <int Streams>
double sum_of(const double* elements, long count, bool prefetch) {
  const hn::ScalableTag<double> d;
  const long length = count / Streams;
  hn::Vec<decltype(d)> sums[Streams];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (long at = 0; at < length; at += 8) {
    _Pragma("GCC unroll 8") for (int stream = 0; stream < Streams; ++stream) {
      const double* const line = elements + stream * length + at;
      if (prefetch) __builtin_prefetch(line + 128 / Streams + 32);
      auto all = hn::LoadU(d, line);
      _Pragma("GCC unroll 8") for (std::size_t lane = hn::Lanes(d); lane < 8; lane += hn::Lanes(d)) all =
          hn::Add(all, hn::LoadU(d, line + lane));
      sums[stream] = hn::Add(sums[stream], all);
    }
  }
  double total = 0;
  for (const auto& sum : sums) total += hn::GetLane(hn::SumOfLanes(d, sum));
  return total;
}

double streams_of(const double* elements, long count, int streams, bool prefetch) {
  return (streams == 1   ? sum_of<1>
          : streams == 2 ? sum_of<2>
          : streams == 4 ? sum_of<4>
                         : sum_of<8>)(elements, count, prefetch);
}

double float_fmas(float zero) { return fmas(zero); }
double double_fmas(double zero) { return fmas(zero); }

}  // namespace weft::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::bench {

HWY_EXPORT(float_fmas);
HWY_EXPORT(double_fmas);
HWY_EXPORT(streams_of);

double sum_streams(const double* elements, long count, int streams, bool prefetch) {
  return HWY_DYNAMIC_DISPATCH(streams_of)(elements, count, streams, prefetch);
}

double run_fmas(float zero) { return HWY_DYNAMIC_DISPATCH(float_fmas)(zero); }
double run_fmas(double zero) { return HWY_DYNAMIC_DISPATCH(double_fmas)(zero); }

}  // namespace weft::bench
#endif
