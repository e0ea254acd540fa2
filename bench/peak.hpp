// Independent multiply-adds on the widest vectors, from registers: the rate that no GEMM can pass.
#pragma once

namespace weft::bench {

/// Runs for some milliseconds, and returns the number of floating-point operations done.
double run_fmas(float zero);
double run_fmas(double zero);

}  // namespace weft::bench
