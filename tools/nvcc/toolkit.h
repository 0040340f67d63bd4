// What belongs to NVIDIA's toolkit: kept out of every build, and named when a program needs it.
#pragma once

#include <string_view>

#include "tools/common/files.h"

namespace warpsan::nvcc {

inline constexpr std::string_view kSupportNote = "docs/support.md lists the parts of CUDA that warpsan provides";

// Whether `folder` holds a toolkit's headers, be they NVIDIA's or warpsan's own.
bool is_toolkit_header_folder(const fs::path& folder);

// `name` as written in an #include.
bool is_toolkit_header(std::string_view name);

// `name` as it follows -l.
bool is_toolkit_library(std::string_view name);

// A function, type or constant, judged by its prefix.
bool is_toolkit_name(std::string_view name);

// Whether nvcc lets device code call this function of the runtime API.
bool is_device_runtime_function(std::string_view name);

}  // namespace warpsan::nvcc
