#include "sim/simulate.hpp"

#include "distribution/dealt_batch.hpp"
#include "sim/chip.hpp"

namespace weft::sim {

template <class T>
Counters simulate(Session& session, const Kernel<T>& kernel, const Product<T>& product) {
  return run_chip(session, [&](SimGrid& grid) { summa(grid, *session.schedule, kernel, product); });
}

template <class T>
Counters simulate_batch(Session& session, const Kernel<T>& kernel,
                        const std::function<Product<T>(Index)>& problem) {
  return run_chip(session, [&](SimGrid& grid) {
    multiply_dealt(grid, *session.deal, *session.schedule, kernel, problem);
  });
}

#define WEFT_INSTANTIATE(T)                                                  \
  template Counters simulate(Session&, const Kernel<T>&, const Product<T>&); \
  template Counters simulate_batch(Session&, const Kernel<T>&, const std::function<Product<T>(Index)>&);
WEFT_FOR_EACH_COMPUTED(WEFT_INSTANTIATE)

Counters time_alone(const Machine& machine, const Task& task, const Schedule& schedule,
                    Observations* observations) {
  const auto [m, n, k] = schedule.shape();
  const Kernel<float>& kernel = *supported_kernels<float>().front();
  Session session(machine, schedule, task.dtype, KernelTraits(kernel), Mode::timing_only);
  session.observations = observations;
  return simulate<float>(
      session, kernel,
      {1, View<const float>::column_major({}, m, k), View<const float>::column_major({}, k, n),
       !task.reads_c      ? 0.0F
       : task.beta_is_one ? 1.0F
                          : 2.0F,
       View<float>::column_major({}, m, n)});
}

}  // namespace weft::sim
