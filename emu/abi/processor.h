// The two kinds of processor that device code is compiled for.
#pragma once

#include <string_view>

namespace warpsan::abi {

// A GPU's results depend on fused multiply-add, so x86-64-v3 is used wherever it can be.
inline constexpr std::string_view kModernProcessor = "x86-64-v3";
inline constexpr std::string_view kOldestProcessor = "x86-64";

inline bool has_modern_processor() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}

}  // namespace warpsan::abi
