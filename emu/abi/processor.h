// The kinds of processor that device code is compiled for.
#pragma once

#include <string_view>

namespace warpsan::abi {

// A GPU's results depend on fused multiply-add, so x86-64-v3 is used wherever it can be.
inline constexpr std::string_view kModernProcessor = "x86-64-v3";
inline constexpr std::string_view kOldestProcessor = "x86-64";
// With AVX-512. Only a kernel's warp form is compiled for it, so a program still runs on a machine that lacks it.
inline constexpr std::string_view kWidestProcessor = "x86-64-v4";

inline bool has_modern_processor() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}

inline bool has_widest_processor() {
  return has_modern_processor() && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
}

}  // namespace warpsan::abi
