#include "sim/simulate_vector.hpp"

#include "distribution/dealt_rows.hpp"
#include "distribution/matvec.hpp"
#include "sim/chip.hpp"

namespace weft::sim {
namespace {

template <class T>
VectorRun run(const Machine& machine, Index bytes, const Placement& placement, Mode mode,
              const Watchers& watchers, const std::function<void(SimGrid&)>& program) {
  Session session(machine, dtype_of<T>, KernelTraits(*supported_kernels<T>().front()), mode, bytes,
                  placement);
  session.progress = watchers.progress;
  session.observations = watchers.observations;
  const Counters counters = run_chip(session, program);
  return {counters, session.meter.kernel_limit()};
}

}  // namespace

template <class T>
VectorRun simulate(const Machine& machine, const MatVecPlan& plan, const MatVec<T>& product, Mode mode,
                   const Watchers& watchers) {
  return run<T>(machine, plan.buffer_bytes(task_of(product)), plan.placement, mode, watchers,
                [&](SimGrid& grid) { DistributedMatVec<T, SimGrid>(grid, plan, product).run(); });
}

template <class T>
VectorRun simulate(const Machine& machine, const RowDeal<T>& deal, const Product<T>& product, Mode mode,
                   const Watchers& watchers) {
  return run<T>(machine, deal.buffer_bytes(), {}, mode, watchers,
                [&](SimGrid& grid) { multiply_dealt_rows(grid, deal, product); });
}

#define WEFT_INSTANTIATE(T)                                                                                \
  template VectorRun simulate(const Machine&, const MatVecPlan&, const MatVec<T>&, Mode, const Watchers&); \
  template VectorRun simulate(const Machine&, const RowDeal<T>&, const Product<T>&, Mode, const Watchers&);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft::sim
