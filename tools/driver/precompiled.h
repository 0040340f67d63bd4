// Decides when a precompiled header may stand in for the start of a CUDA source without changing its meaning.
#pragma once

#include <string>
#include <string_view>

#include "tools/nvcc/request.h"

namespace warpsan::driver {

// Whether `source` includes <header> before anything that could configure Thrust or CUB: only comments, and their own
// and the standard library's headers, come first.
bool begins_by_including(std::string_view header, std::string_view source, const nvcc::Request& request);

// The header to precompile for this file.
fs::path precompiled_header_for(const nvcc::Input& source, const nvcc::Request& request);

// Those of the user's -D and -U flags that a system header might read. The rest can take effect afterwards, so that
// -DN=1024 and -DN=2048 share one precompiled header.
Words macros_for_headers(const nvcc::Request& request);

// Whether one of the user's folders holds a header that would be found in place of one of `files`.
bool is_shadowed(const Words& files, const nvcc::Request& request);

// Whether clang's errors about unknown names may differ without the precompiled header.
bool may_come_from_precompiling(std::string_view errors, const nvcc::Input& source, const nvcc::Request& request);

}  // namespace warpsan::driver
