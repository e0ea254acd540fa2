// Simulates one product. This is all that the rest of weft sees of SystemC.
#pragma once

#include "gemm/kernel.hpp"
#include "sim/session.hpp"

namespace weft::sim {

/// Runs eSUMMA as `session` says. With no data, the product's views need no memory, and T need not be the
/// session's type. SystemC elaborates once, so a process can call this once.
template <class T>
Counters simulate(Session& session, const Kernel<T>& kernel, const Product<T>& product);

/// The same for the session's batch, whose problems `problem(index)` gives.
template <class T>
Counters simulate_batch(Session& session, const Kernel<T>& kernel,
                        const std::function<Product<T>(Index)>& problem);

/// One product, with no data.
Counters time_alone(const Machine& machine, const Task& task, const Schedule& schedule,
                    Observations* observations = nullptr);

}  // namespace weft::sim
