// Simulates one product. This is all that the rest of weft sees of SystemC.
#pragma once

#include "gemm/kernel.hpp"
#include "gemm/native_node.hpp"
#include "model/plan.hpp"
#include "sim/counters.hpp"

namespace weft::sim {

enum class Mode { with_data, timing_only };

/// Runs eSUMMA on `machine`, with the operands in DRAM. With `timing_only`, their views need no memory.
/// SystemC elaborates once, so a process can call this once.
template <class T>
Counters simulate(const Machine& machine, const Plan& plan, const Kernel<T>& kernel,
                  const Product<T>& product, Mode mode, Progress* progress = nullptr);

/// The host memory that the nodes' data takes.
double host_bytes(const Machine& machine, const Plan& plan, const Dtype& dtype, Index k);

double energy_joules(const Machine& machine, const Counters& counters, double flops);

}  // namespace weft::sim
