// Defines a routine under its Fortran and CBLAS names, and their twins with 64-bit integers. `run(call)`
// returns the bad field, if there is one.
#pragma once

#include "api/blas/errors.hpp"
#include "api/blas/signatures.hpp"

#define WEFT_FORTRAN_ENTRY(symbol, name, routine, LIST, T, Int)                       \
  namespace symbol##entry {                                                           \
    using Way = FortranWay<Routine::routine, T, Int>;                                 \
    WEFT_EXPORTED [[gnu::flatten]] void symbol(LIST(WEFT_PARAMETER)) {                \
      const Way way;                                                                  \
      Call<Routine::routine, T> call;                                                 \
      LIST(WEFT_READ);                                                                \
      if (const Field bad = run(call); bad != Field::none)                            \
        report_fortran(name, position_of(bad, {LIST(WEFT_FIELD)}), sizeof(Int) == 8); \
    }                                                                                 \
  }

#define WEFT_C_ENTRY(symbol, name, routine, LIST, T, Int)                           \
  namespace symbol##entry {                                                         \
    using Way = CWay<Routine::routine, T, Int>;                                     \
    WEFT_EXPORTED [[gnu::flatten]] void symbol(int layout, LIST(WEFT_PARAMETER)) {  \
      const Way way;                                                                \
      Call<Routine::routine, T> call{.layout = layout};                             \
      LIST(WEFT_READ);                                                              \
      if (const Field bad = run(call); bad != Field::none)                          \
        report_c(name, 1 + position_of(bad, {LIST(WEFT_FIELD)}), sizeof(Int) == 8); \
    }                                                                               \
  }

// Netlib and MKL end the wide C names in _64, and OpenBLAS in 64_.
#define WEFT_ENTRIES_LISTED(stem, T, routine, LIST)                               \
  WEFT_FORTRAN_ENTRY(stem##_, #stem, routine, LIST, T, std::int32_t)              \
  WEFT_FORTRAN_ENTRY(stem##_64_, #stem, routine, LIST, T, std::int64_t)           \
  WEFT_C_ENTRY(cblas_##stem, "cblas_" #stem, routine, LIST, T, std::int32_t)      \
  WEFT_C_ENTRY(cblas_##stem##_64, "cblas_" #stem, routine, LIST, T, std::int64_t) \
  WEFT_EXPORTED [[gnu::alias("cblas_" #stem                                       \
                             "_64")]] decltype(cblas_##stem##_64entry::cblas_##stem##_64) cblas_##stem##64_;

#define WEFT_ENTRIES(x, T, routine) WEFT_ENTRIES_LISTED(x##routine, T, routine, WEFT_LIST_##routine)
