// The entry points of the rest of level 3.
#include "api/blas/single.hpp"

namespace weft::blas {
namespace {

template <Routine R, class T>
[[gnu::noinline]] Field run(const Call<R, T>& call) {
  const Field bad = call.bad_field();
  if (bad == Field::none) perform_level3(call.batch(1)[0], {});
  return bad;
}

}  // namespace

WEFT_REST_OF_LEVEL_3(WEFT_ENTRIES)

// Netlib's name for gemmt.
#define WEFT_GEMMTR_ENTRIES(x, T, routine) WEFT_ENTRIES_LISTED(x##gemmtr, T, routine, WEFT_LIST_gemmt)
WEFT_IN_BLAS_TYPES(WEFT_GEMMTR_ENTRIES, gemmt)

}  // namespace weft::blas
