// Which instruction sets an x86 CPU has.
//
// Highway's own query is in libhwy.so, which spends a millisecond calibrating a timer whenever it is loaded.
// Every program that preloads weft would pay for that.
#pragma once

#include <hwy/detect_targets.h>

#include <array>
#include <cstddef>

#include "gemm/dispatch.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace weft {

#if defined(__x86_64__)
inline bool has_f16c() {
  std::array<unsigned, 4> words{};
  static const bool has =
      __get_cpuid(1, words.data(), &words[1], &words[2], &words[3]) != 0 && (words[2] & bit_F16C) != 0;
  return has;
}

/// How many of Highway's AVX3, AVX2 and SSSE3 targets, in that order, this CPU cannot run. The kernels use
/// none of the AES and PCLMUL instructions that those targets also allow.
inline std::size_t x86_levels_missing() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("ssse3")) return 3;
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && has_f16c())) {
    return 2;
  }
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return avx512 ? 0 : 1;
}
#endif

}  // namespace weft

// Each of these instruction sets includes the ones after it. A higher bit is a lesser target.
#if HWY_ARCH_X86_64 && HWY_STATIC_TARGET > HWY_SSSE3
#define WEFT_VERSIONS_OF(name) &N_AVX3::name, &N_AVX2::name, &N_SSSE3::name, &HWY_STATIC_DISPATCH(name)
#define WEFT_VERSIONS_MISSING x86_levels_missing()
#else
#define WEFT_VERSIONS_OF(name) &HWY_STATIC_DISPATCH(name)
#define WEFT_VERSIONS_MISSING 0
#endif

/// `name` is the `Family` in each instruction set's namespace.
#define WEFT_DEFINE_SUPPORTED(Family, name)                       \
  namespace weft {                                                \
  template <>                                                     \
  std::span<const Family* const> supported<Family>() {            \
    static constexpr std::array versions{WEFT_VERSIONS_OF(name)}; \
    return std::span(versions).subspan(WEFT_VERSIONS_MISSING);    \
  }                                                               \
  }
