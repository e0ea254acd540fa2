#include "gemm/batch/batch.hpp"

#include "gemm/batch/solvers.hpp"
#include "gemm/gemm.hpp"

namespace weft {

template <class T>
void perform(const Batch<T>& batch, const Portion& portion) {
  const Operation<T>& operation = batch.operation;
  if (operation.c.rows == 0 || operation.c.cols == 0) return;
  if (operation.routine == Routine::gemm)
    return multiply_each(batch, portion, host_kernel<Accumulator<T>>(), no_request);
  if constexpr (is_blas_type<T>) {
    if (operation.routine >= Routine::potrf) return factorise_or_solve(batch, portion);
    for (Index problem = portion.problems.begin; problem < portion.problems.end(); ++problem)
      perform_level3(batch[problem], portion.threads);
  }
}

#define WEFT_INSTANTIATE(T) template void perform(const Batch<T>&, const Portion&);
WEFT_FOR_EACH_STORED(WEFT_INSTANTIATE)

}  // namespace weft
