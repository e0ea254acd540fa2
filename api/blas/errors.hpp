// Reports a bad argument to the program's own handler, or to weft's if it has none.
#pragma once

namespace weft::blas {

/// `routine` is as "dgemm". `wide` is for the 64-bit-integer names.
[[gnu::cold]] void report_fortran(const char* routine, int position, bool wide);

/// `routine` is as "cblas_dgemm", and `position` counts in the call as it was written.
[[gnu::cold]] void report_c(const char* routine, int position, bool wide);

}  // namespace weft::blas
