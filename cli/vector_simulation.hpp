// Simulated matrix-vector products, and what is said about them.
#pragma once

#include "cli/commands.hpp"
#include "sim/simulate_vector.hpp"

namespace weft::cli {

/// The bytes that a product cannot do without: each entry of its matrix and its vectors once.
struct Compulsory {
  double all = 0;
  double in_dram = 0;
  bool matrix_in_dram = true;
};

/// What the simulation counted, and the bandwidth that bounds it.
Json describe_streamed(const Machine& machine, const Dtype& dtype, double flops, const sim::VectorRun& run,
                       const Compulsory& bytes);

/// For --op. It runs in this process, and writes the files that the options name. Throws InputError.
Json simulate_matvec(const Options& options, const Machine& machine, Problem& problem);

}  // namespace weft::cli
