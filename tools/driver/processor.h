// Which processor machine code is for. A cache may be restored on another machine, so this is part of each key.
#pragma once

#include <string>

#include "tools/common/words.h"

namespace warpsan::driver {

// That of device code: WARPSAN_PROCESSOR, or else the best that this machine runs.
std::string device_processor();

// What the words leave unsaid: this machine's features if one of them is like -march=native, and otherwise nothing.
std::string native_features(const Words& command);

}  // namespace warpsan::driver
