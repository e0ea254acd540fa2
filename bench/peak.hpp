// The rates that no GEMM and no gemv can pass: multiply-adds from registers, and plain reads, on the widest
// vectors.
#pragma once

namespace weft::bench {

/// Runs for some milliseconds, and returns the number of floating-point operations done.
double run_fmas(float zero);
double run_fmas(double zero);

/// Reads every element, as 1, 2, 4 or 8 streams side by side. `count` is a multiple of 64.
double sum_streams(const double* elements, long count, int streams, bool prefetch);

}  // namespace weft::bench
