// weft beside BLIS and this CPU's measured FMA peak, on square products.
#include <benchmark/benchmark.h>
#include <blis.h>
#include <omp.h>

#include <random>
#include <vector>
#include <weft/weft.hpp>

#include "bench/peak.hpp"
#include "bench/turns.hpp"

namespace {

void report_rate(benchmark::State& state, double flops) {
  state.counters["FLOP/s"] = benchmark::Counter(flops, benchmark::Counter::kIsIterationInvariantRate);
}

template <class T, class Multiply>
void time_square(benchmark::State& state, Multiply multiply) {
  const std::int64_t n = state.range(0);
  std::mt19937 random(static_cast<unsigned>(n));
  std::vector<T> a(static_cast<std::size_t>(n * n));
  std::vector<T> b(a.size());
  std::vector<T> c(a.size());
  for (auto* matrix : {&a, &b}) {
    for (T& entry : *matrix)
      entry = T(weft::Accumulator<T>(std::uniform_real_distribution<float>(-3, 3)(random)) / 3);
  }
  while (state.KeepRunning()) multiply(n, a.data(), b.data(), c.data(), static_cast<int>(state.range(1)));
  report_rate(state, 2.0 * static_cast<double>(n * n * n));
}

template <class T>
void weft_gemm(benchmark::State& state) {
  time_square<T>(state, [](std::int64_t n, T* a, T* b, T* c, int threads) {
    weft::gemm(1, weft::column_major(a, n, n), weft::column_major(b, n, n), 0, weft::column_major(c, n, n),
               {.threads = threads});
  });
}

template <class T, auto Gemm>
void blis_gemm(benchmark::State& state) {
  bli_init();
  state.SetLabel(bli_arch_string(bli_arch_query_id()));
  time_square<T>(state, [](std::int64_t n, T* a, T* b, T* c, int threads) {
    T one = 1;
    T zero = 0;
    bli_thread_set_num_threads(threads);
    Gemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, n, n, n, &one, a, 1, n, b, 1, n, &zero, c, 1, n);
  });
}

void plain_f128_loop(benchmark::State& state) {
  using weft::f128;
  time_square<f128>(state, [](std::int64_t n, f128* a, f128* b, f128* c, int /*threads*/) {
    for (std::int64_t j = 0; j < n; ++j) {
      std::fill_n(c + j * n, n, 0);
      for (std::int64_t p = 0; p < n; ++p) {
        for (std::int64_t i = 0; i < n; ++i) c[i + j * n] += a[i + p * n] * b[p + j * n];
      }
    }
    benchmark::ClobberMemory();
  });
}

template <class T>
void fma_peak(benchmark::State& state) {
  double flops = 0;
  while (state.KeepRunning()) {
    flops = 0;
#pragma omp parallel num_threads(state.range(0)) reduction(+ : flops)
    flops += weft::bench::run_fmas(T{});
  }
  report_rate(state, flops);
}

std::vector<std::int64_t> thread_counts() {
  const std::vector<int> counts = weft::bench::thread_counts();
  return {counts.begin(), counts.end()};
}

void on_squares(benchmark::internal::Benchmark* bench) {
  bench->ArgsProduct({{1000, 1237, 1500, 1777, 2048}, thread_counts()})->ArgNames({"n", "threads"});
  bench->UseRealTime()->Unit(benchmark::kMillisecond);
}

void on_small_squares(benchmark::internal::Benchmark* bench) {
  bench->ArgsProduct({{8, 30, 100, 300}, {1}})->ArgNames({"n", "threads"});
  bench->UseRealTime()->Unit(benchmark::kMillisecond);
}

void on_threads(benchmark::internal::Benchmark* bench) {
  bench->ArgsProduct({thread_counts()})->ArgName("threads")->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(fma_peak<float>)->Apply(on_threads);
BENCHMARK(weft_gemm<float>)->Apply(on_squares);
BENCHMARK(blis_gemm<float, bli_sgemm>)->Apply(on_squares);
BENCHMARK(fma_peak<double>)->Apply(on_threads);
BENCHMARK(weft_gemm<double>)->Apply(on_squares);
BENCHMARK(blis_gemm<double, bli_dgemm>)->Apply(on_squares);
BENCHMARK(weft_gemm<weft::f16>)->Apply(on_squares);
BENCHMARK(weft_gemm<weft::bf16>)->Apply(on_squares);
BENCHMARK(weft_gemm<weft::f128>)->Apply(on_small_squares);
BENCHMARK(plain_f128_loop)->Apply(on_small_squares);

}  // namespace

BENCHMARK_MAIN();
