// Where warpsan's parts are. All lie relative to the executable, so a build folder or an installation can move.
#pragma once

#include <vector>

#include "tools/common/files.h"

namespace warpsan::installation {

const fs::path& prefix();
fs::path libraries();  // holds libwarpsan.so
fs::path parts();      // holds the headers and helper programs
fs::path toolkit();    // the folder that looks like a CUDA toolkit
fs::path precompiled_headers();

// In search order.
std::vector<fs::path> header_folders();

// WARPSAN_CACHE_DIR, or a folder under the user's cache; empty if there is no home.
fs::path cache_folder();

// Each of these fails with a line that says what to install.
fs::path runtime();
fs::path lowering_tool();
fs::path abi_hash_file();
fs::path link_flags_file();  // what a program needs in order to link the runtime
const fs::path& clang();
fs::path linker();

// Where clang keeps its own headers.
fs::path clang_resources();

// Whether clang's OpenMP runtime is installed.
bool has_openmp();

}  // namespace warpsan::installation
