// Races the sparse product against Eigen and MKL, and its chosen form against the others.
#include <dlfcn.h>
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "bench/race/plot.hpp"
#include "bench/sparse/patterns.hpp"
#include "bench/sparse/rivals.hpp"
#include "bench/turns.hpp"
#include "cli/random.hpp"
#include "cli/sparse_problem.hpp"
#include "gemm/sparse/choice.hpp"

namespace weft::bench {
namespace {

constexpr int rounds = 5;
constexpr double turn_seconds = 5e-3;

/// weft's speed over Eigen's, MKL's and its best form's; and how many products its analysis costs.
using Figures = std::array<double, 4>;

template <class T>
void check_agreement(const std::vector<Multiply<T>>& all, const std::vector<T>& x, Index rows) {
  std::vector<T> first(rows), y(rows);
  all.front()(x.data(), first.data());
  for (const Multiply<T>& multiply : all) {
    multiply(x.data(), y.data());
    double error = 0, size = 0;
    for (Index i = 0; i < rows; ++i)
      error += std::norm(c64(y[i] - first[i])), size += std::norm(c64(first[i]));
    if (!(error <= 1e-8 * size)) throw std::runtime_error("the results differ");
  }
}

template <class T>
Figures race(const Drawn& drawn, const CsrMatrix<T>& owned, void* mkl, int threads) {
  omp_set_num_threads(threads);
  reinterpret_cast<void (*)(int)>(dlsym(mkl, "MKL_Set_Num_Threads"))(threads);
  const std::vector<int> starts(owned.starts.begin(), owned.starts.end());
  const CsrRef<T, int> matrix =
      csr(owned.rows(), owned.cols, starts.data(), owned.columns.data(), owned.values.data());
  std::vector<T> x(matrix.cols), y(matrix.rows);
  for (Index i = 0; i < matrix.cols; ++i) x[i] = cli::random_unit<float>(1, i);
  const auto own = [&](const SparseMatrix<T>& a) -> Multiply<T> {
    return [a, &matrix](const T* in, T* out) { spmv(1, a, {in, matrix.cols}, 0, {out, matrix.rows}); };
  };
  const SparseMatrix<T> chosen(matrix);
  const SparseAnalysis& analysis = chosen.analysis();
  std::vector<Multiply<T>> all{own(chosen), eigen_product(matrix), mkl_product(mkl, matrix)};
  for (const SparseFormat format : {SparseFormat::csr, SparseFormat::block_csr, SparseFormat::sliced_ellpack})
    all.push_back(own(format == analysis.format ? chosen : SparseMatrix<T>(matrix, {format})));
  check_agreement(all, x, matrix.rows);
  std::vector<std::function<void()>> runs{[&] { const SparseMatrix<T> again(matrix); }};
  for (const Multiply<T>& multiply : all) runs.emplace_back([&] { multiply(x.data(), y.data()); });
  const std::vector<double> seconds = median_seconds(runs, rounds, turn_seconds);
  const auto rate = [&](std::size_t run) {
    return dtype_of<T>.flops({std::ssize(owned.values), 1, 1}) / seconds[run] / 1e9;
  };
  const Figures figures{
      rate(1) / rate(2), rate(1) / rate(3),
      rate(3 + static_cast<std::size_t>(analysis.format)) / std::max({rate(4), rate(5), rate(6)}),
      seconds[0] / seconds[1]};
  fmt::print(
      "{:<36} {} {:>8} x{} {:<4}  eigen {:5.2f} mkl {:5.2f} csr {:5.2f} bcsr{} {:5.2f} sell {:5.2f}  {:.2f}x "
      "{:.2f}x {:.2f} {:4.1f}\n",
      drawn.name, dtype_of<T>.name, owned.values.size(), threads,
      sparse_format_names[static_cast<std::size_t>(analysis.format)], rate(2), rate(3), rate(4),
      analysis.attributes.block, rate(5), rate(6), figures[0], figures[1], figures[2], figures[3]);
  std::fflush(stdout);
  return figures;
}

void print_table(const std::map<std::pair<int, std::string>, std::vector<Figures>>& results) {
  fmt::print(
      "\n| matrices | threads | over Eigen | worst | over MKL | worst | of the best form | worst | analysis, "
      "in products | worst |\n|---|---|---|---|---|---|---|---|---|---|\n");
  for (const auto& [key, all] : results) {
    fmt::print("| {} {} | {} |", all.size(), key.second, key.first);
    for (std::size_t column = 0; column < Figures().size(); ++column) {
      race::Ratios ratios;
      for (const Figures& figures : all) ratios.values.push_back(figures[column]);
      fmt::print(" {:.2f} | {:.2f} |", ratios.geometric_mean(),
                 column == 3 ? std::ranges::max(ratios.values) : ratios.worst());
    }
    fmt::print("\n");
  }
}

int run(int argc, char** argv) {
  std::vector<std::string> files;
  std::string mkl_path;
  unsigned seed = 0;
  int count = 10;
  CLI::App app("Races sparse products. Each line has GFLOP/s, then the figures of the last table.");
  app.add_option("files", files, "Matrix Market files, to race beside the drawn matrices");
  app.add_option("--mkl", mkl_path, "libmkl_rt.so")->required();
  app.add_option("--seed", seed, "Seed of the drawn matrices")->required();
  app.add_option("--count", count, "Of each kind");
  CLI11_PARSE(app, argc, argv);
  setenv("MKL_THREADING_LAYER", "GNU", 1);  // so that no other runtime's threads spin beside these
  void* const mkl = dlopen(mkl_path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (mkl == nullptr) throw std::runtime_error(dlerror());
  std::map<std::pair<int, std::string>, std::vector<Figures>> results;
  const auto add = [&](std::string_view kind, const Drawn& drawn, const Dtype& dtype) {
    visit(dtype, [&]<class T>(T) {
      const CsrMatrix<T> matrix = cli::compress<T>(drawn.market, drawn.name);
      for (const int threads : thread_counts())
        results[{threads, std::string(kind)}].push_back(race(drawn, matrix, mkl, threads));
    });
  };
  for (const std::string& file : files) {
    const Drawn read{file.substr(file.rfind('/') + 1), cli::read_market(file)};
    add("files", read, read.market.dtype());
  }
  std::mt19937 random(seed);
  for (const std::string_view kind : pattern_kinds) {
    for (int index = 0; index < count; ++index) {
      const Dtype dtype = dtypes[std::array{0, 0, 1, 1, 1, 1, 1, 1, 2, 3}[random() % 10]];
      add(kind, draw_pattern(kind, random), dtype);
    }
  }
  print_table(results);
  return 0;
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) { return weft::bench::report_failure(weft::bench::run, argc, argv); }
