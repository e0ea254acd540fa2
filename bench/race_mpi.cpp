// Races pdgemm_ against ScaLAPACK's, over each of several BLAS libraries, on random shapes and layouts.
#include <dlfcn.h>
#include <fmt/core.h>
#include <mpi.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <random>

#include "bench/race/trial.hpp"

extern "C" {
int Csys2blacs_handle(MPI_Comm communicator);
void Cblacs_gridinit(int* context, const char* order, int rows, int cols);
void Cblacs_gridinfo(int context, int* rows, int* cols, int* row, int* col);
void Cblacs_gridexit(int context);
int numroc_(const int* extent, const int* block, const int* place, const int* source, const int* parts);
}

namespace {

using weft::race::log_uniform;
using Dgemm = void (*)(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*, std::size_t, std::size_t);
using Pdgemm = void (*)(const char*, const char*, const int*, const int*, const int*, const double*,
                        const double*, const int*, const int*, const int*, const double*, const int*,
                        const int*, const int*, const double*, double*, const int*, const int*, const int*);

Dgemm current_blas = nullptr;

template <class Function>
Function load(const std::string& library, const char* name) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function>(dlsym(handle, name));
}

struct Trial {
  int m, n, k, block, grid_rows;
  std::string trans;
  double beta;
};

Trial draw_trial(const std::string& kind, int ranks, std::mt19937& random) {
  const auto size = [&](int least, int most) { return log_uniform(least, most, random); };
  Trial trial{size(24, 500),
              size(24, 500),
              size(24, 500),
              size(1, 128),
              size(1, ranks),
              {"NNNT"[random() % 4], "NNNT"[random() % 4]},
              static_cast<double>(random() % 2)};
  while (ranks % trial.grid_rows != 0) --trial.grid_rows;
  if (kind == "square") trial.m = trial.n = trial.k = size(400, 3000);
  if (kind == "tall") trial.m = size(5000, 100000);
  if (kind == "deep") trial.k = size(5000, 100000);
  if (kind == "small") trial.m = trial.n = trial.k = size(4, 200);
  return trial;
}

struct Matrix {
  Matrix(int context, int height, int width, int block, std::mt19937& random) {
    std::array<int, 4> grid{};
    Cblacs_gridinfo(context, grid.data(), &grid[1], &grid[2], &grid[3]);
    const int source = 0;
    const int leading = std::max(numroc_(&height, &block, &grid[2], &source, grid.data()), 1);
    descriptor = {1, context, height, width, block, block, source, source, leading};
    data.resize(static_cast<std::size_t>(leading) * numroc_(&width, &block, &grid[3], &source, &grid[1]) + 1);
    for (double& entry : data)
      entry = static_cast<double>(random() % 9) - 4;  // so that all results are equal
  }

  std::array<int, 9> descriptor{};
  std::vector<double> data;
};

struct Entrant {
  Pdgemm pdgemm;
  Dgemm blas;
};

/// The best times of the even entrants and of the odd ones, in turns. Throws if their results differ.
std::array<double, 2> race(const Trial& trial, int ranks, const std::vector<Entrant>& entrants,
                           std::mt19937 random) {
  int context = Csys2blacs_handle(MPI_COMM_WORLD);
  Cblacs_gridinit(&context, "R", trial.grid_rows, ranks / trial.grid_rows);
  const auto operand = [&](char op, int rows, int cols) {
    return op == 'N' ? Matrix(context, rows, cols, trial.block, random)
                     : Matrix(context, cols, rows, trial.block, random);
  };
  const Matrix a = operand(trial.trans[0], trial.m, trial.k);
  const Matrix b = operand(trial.trans[1], trial.k, trial.n);
  const Matrix start = operand('N', trial.m, trial.n);
  const int calls = static_cast<int>(1 + 1e8 / (1e5 + 1.0 * trial.m * trial.n * trial.k));
  std::array<double, 2> best{INFINITY, INFINITY};
  std::vector<double> expected;
  for (std::size_t turn = 0; turn < 4 * entrants.size(); ++turn) {
    const Entrant& entrant = entrants[turn % entrants.size()];
    current_blas = entrant.blas;
    Matrix c = start;
    const int one = 1;
    const double alpha = 1;
    MPI_Barrier(MPI_COMM_WORLD);
    const double began = MPI_Wtime();
    for (int call = 0; call < calls; ++call) {
      entrant.pdgemm(trial.trans.data(), &trial.trans[1], &trial.m, &trial.n, &trial.k, &alpha, a.data.data(),
                     &one, &one, a.descriptor.data(), b.data.data(), &one, &one, b.descriptor.data(),
                     &trial.beta, c.data.data(), &one, &one, c.descriptor.data());
    }
    double seconds = (MPI_Wtime() - began) / calls;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    best[turn % 2] = std::min(best[turn % 2], seconds);
    if (turn == 0) expected = c.data;
    if (c.data != expected) throw std::runtime_error("the results differ");
  }
  Cblacs_gridexit(context);
  return best;
}

void race_kind(const std::string& kind, int count, const std::vector<Entrant>& entrants,
               std::mt19937 random) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double logs = 0;
  double worst = INFINITY;
  for (int index = 0; index < count; ++index) {
    const Trial trial = draw_trial(kind, ranks, random);
    const auto [own, rival] = race(trial, ranks, entrants, std::mt19937(index * ranks + rank));
    const double gigaflops = 2e-9 * trial.m * trial.n * trial.k;
    logs += std::log(rival / own);
    worst = std::min(worst, rival / own);
    if (rank != 0) continue;
    fmt::print("{:<22}{} beta {} block {:<4}on {}x{} {:8.2f} against {:7.2f} GFLOP/s {:6.2f}x\n",
               fmt::format("{}x{}x{}", trial.m, trial.n, trial.k), trial.trans, trial.beta, trial.block,
               trial.grid_rows, ranks / trial.grid_rows, gigaflops / own, gigaflops / rival, rival / own);
  }
  if (rank == 0)
    fmt::print("{}: geometric mean {:.2f}x, worst {:.2f}x\n\n", kind, std::exp(logs / count), worst);
}

int run(int argc, char** argv) {
  CLI::App app("Races weft's pdgemm_ against ScaLAPACK's over its best BLAS. Start it with mpirun.");
  std::vector<std::string> libraries{"libblas.so.3"};
  std::vector<std::string> kinds{"square", "tall", "deep", "small"};
  int count = 20;
  unsigned seed = 1;
  app.add_option("blas", libraries, "The BLAS libraries for ScaLAPACK");
  app.add_option("--kinds", kinds)->delimiter(',')->check(CLI::IsMember(kinds));
  app.add_option("--count", count, "Shapes of each kind")->check(CLI::PositiveNumber);
  app.add_option("--seed", seed);
  CLI11_PARSE(app, argc, argv);
  // weft has a turn before each rival's, so that both sides' best times are of equally many.
  std::vector<Entrant> entrants;
  for (const std::string& library : libraries) {
    entrants.push_back({load<Pdgemm>(WEFT_MPI_LIBRARY, "pdgemm_"), nullptr});
    entrants.push_back({load<Pdgemm>(SCALAPACK_LIBRARY, "pdgemm_"), load<Dgemm>(library, "dgemm_")});
  }
  for (const std::string& kind : kinds) race_kind(kind, count, entrants, std::mt19937(seed + kind[1]));
  return 0;
}

}  // namespace

/// ScaLAPACK finds this one first.
extern "C" [[gnu::visibility("default")]] void dgemm_(const char* op_a, const char* op_b, const int* m,
                                                      const int* n, const int* k, const double* alpha,
                                                      const double* a, const int* lda, const double* b,
                                                      const int* ldb, const double* beta, double* c,
                                                      const int* ldc) {
  current_blas(op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, 1, 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const int status = run(argc, argv);
    MPI_Finalize();
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft_race_mpi: %s\n", error.what());
    return MPI_Abort(MPI_COMM_WORLD, 1);
  }
}
