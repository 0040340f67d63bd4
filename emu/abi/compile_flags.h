// Flags of nvcc that the passes act on. The driver has clang give them to every device function, as attributes.
#pragma once

#include <string_view>

namespace warpsan::compile_flag {

inline constexpr std::string_view kFlushSubnormals = "warpsan-ftz";
inline constexpr std::string_view kFastFunctions = "warpsan-fast-functions";  // powf is __powf, and so on
inline constexpr std::string_view kFastDivision = "warpsan-fast-division";    // x / y is __fdividef(x, y)
// The target is one such as sm_90a, whose kernels may have more than 48 KB of static shared memory.
inline constexpr std::string_view kSpecificArchitecture = "warpsan-specific-architecture";

}  // namespace warpsan::compile_flag
