// Launches, as graphs need them.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

// Validates the configuration and copies the arguments.
emu::Launch make_launch(const void* stub, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes);
void apply_attribute(const cudaLaunchAttribute& attribute, emu::Launch& launch);

}  // namespace warpsan::api
