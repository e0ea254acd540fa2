#include "distribution/mpi/multiply.hpp"

#include "distribution/mpi/mpi_grid.hpp"
#include "distribution/summa.hpp"
#include "gemm/native_plan.hpp"

namespace weft {

template <class T>
void multiply_on_ranks(Ranks& ranks, const Candidate& candidate, const PlanRequest& request,
                       const Kernel<T>& kernel, const Shape& shape, const Product<T>& shares, Index threads) {
  try {
    const Schedule schedule = candidate.schedule(shape);
    const bool steered =
        request.mr || request.nr || request.kc || request.mc || request.nc || request.order || request.forks;
    const Index useful = useful_threads(estimated_cycles(schedule.block(), KernelTraits(kernel)));
    MpiGrid<T> grid(ranks, schedule, request.forks ? threads : std::min(threads, useful),
                    !steered && &kernel == &host_kernel<T>());
    summa(grid, schedule, kernel, shares);
  } catch (const std::bad_alloc&) {
    ranks.abort("there is no memory for a product's workspace; raise this process's memory limit");
  } catch (const std::exception& error) {
    ranks.abort(error.what());
  }
}

#define WEFT_INSTANTIATE(T)                                                                       \
  template void multiply_on_ranks(Ranks&, const Candidate&, const PlanRequest&, const Kernel<T>&, \
                                  const Shape&, const Product<T>&, Index);
WEFT_FOR_EACH_ELEMENT(WEFT_INSTANTIATE)

}  // namespace weft
