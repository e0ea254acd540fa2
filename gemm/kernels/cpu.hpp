// Which instruction sets an x86 CPU has.
//
// Highway's own query is in libhwy.so, which spends a millisecond calibrating a timer whenever it is loaded.
// Every program that preloads weft would pay for that.
#pragma once

#include <cstddef>

namespace weft {

#if defined(__x86_64__)
/// How many of Highway's AVX3, AVX2 and SSSE3 targets, in that order, this CPU cannot run. The tiles use none
/// of the AES, PCLMUL and F16C instructions that those targets also allow.
inline std::size_t x86_levels_missing() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("ssse3")) return 3;
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))) {
    return 2;
  }
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return avx512 ? 0 : 1;
}
#endif

}  // namespace weft
