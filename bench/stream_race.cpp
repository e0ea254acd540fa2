// gemv and symv out of cache, as shares of the quickest plain read of the same memory.
#include <fmt/core.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <weft/weft.hpp>

#include "bench/peak.hpp"
#include "bench/turns.hpp"

namespace weft::bench {
namespace {

void read_all(const std::vector<double>& memory, int threads, int streams, bool prefetch) {
  const long share = std::ssize(memory) / threads / 64 * 64;
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread)
    sum_streams(memory.data() + thread * share, share, streams, prefetch);
}

template <class T>
void race(std::string_view type, std::int64_t n, int threads, int rounds) {
  std::vector<double> memory(n * n * sizeof(T) / sizeof(double) + 1);
  T* const entries = reinterpret_cast<T*>(memory.data());
  std::fill_n(entries, n * n, T{1});
  const MatrixRef<T> a = column_major(entries, n, n);
  std::vector<T> x(n, T{1});
  std::vector<T> y(n);
  std::vector<std::function<void()>> runs{[&] { gemv(1, a, x, 0, y, threads); },
                                          [&] { gemv(1, a.transposed(), x, 0, y, threads); },
                                          [&] { hemv(Triangle::lower, 1, a, x, 0, y, threads); },
                                          [&] { hemv(Triangle::upper, 1, a, x, 0, y, threads); }};
  for (const int streams : {1, 2, 4, 8}) {
    for (const bool prefetch : {false, true})
      runs.emplace_back([=, &memory] { read_all(memory, threads, streams, prefetch); });
  }
  const std::vector<double> seconds = median_seconds(runs, rounds);
  const double read = *std::min_element(seconds.begin() + 4, seconds.end());
  fmt::print("| {} | {} | {} | {:.1f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |\n", type, n, threads,
             8e-9 * static_cast<double>(memory.size()) / read, read / seconds[0], read / seconds[1],
             read / 2 / seconds[2], read / 2 / seconds[3]);
}

int run(int argc, char** argv) {
  std::vector<std::int64_t> sizes;
  int rounds = 7;
  CLI::App app("Compares gemv and symv with the streaming-read bandwidth.");
  app.add_option("sizes", sizes, "Of square matrices, which should be far larger than the caches")
      ->required()
      ->check(CLI::PositiveNumber);
  app.add_option("--rounds", rounds)->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  fmt::print(
      "| type | n | threads | read, GB/s | gemv | transposed | lower | upper "
      "|\n|---|---|---|---|---|---|---|---|\n");
  for (const std::int64_t n : sizes) {
    for (const int threads : thread_counts()) {
      race<float>("f32", n, threads, rounds);
      race<double>("f64", n, threads, rounds);
      race<std::complex<float>>("c32", n, threads, rounds);
    }
  }
  return 0;
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) { return weft::bench::report_failure(weft::bench::run, argc, argv); }
