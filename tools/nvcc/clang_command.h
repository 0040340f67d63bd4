// The command lines that make clang read a source file as nvcc would.
#pragma once

#include <cstdint>

#include "tools/nvcc/request.h"

namespace warpsan::nvcc {

enum class Side : std::uint8_t { device, host };

// The CUDA release that programs see.
inline constexpr unsigned kCudaMajor = 13;
inline constexpr unsigned kCudaMinor = 0;

// clang and the flags that set up its language and target. It names no file, and none of the user's macros or folders.
Words base_command(const Request& request, Language language, Side side);

// The user's folders and then warpsan's, as flags and as the list that they make clang search first.
Words search_flags(const Request& request);
Words search_path(const Request& request);

// The folders whose code is not the user's.
Words library_folders(const Request& request);

// What every CUDA source sees without an #include.
inline constexpr const char* kPrelude = "warpsan/prelude.h";

}  // namespace warpsan::nvcc
