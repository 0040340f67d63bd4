// Which processor machine code is for. A cache may be restored on another machine, so this is part of each key.
#pragma once

#include <cstdint>
#include <string>

#include "tools/common/words.h"

namespace warpsan::driver {

// A kernel that cannot have a warp form always gets its thread form.
enum class KernelForms : std::uint8_t { threads, warps, both };

// What tells warpsan-lower the processor of device code: WARPSAN_PROCESSOR, or else the best that this machine runs.
Words processor_options(KernelForms forms);

// What the words leave unsaid: this machine's features if one of them is like -march=native, and otherwise nothing.
std::string native_features(const Words& command);

}  // namespace warpsan::driver
