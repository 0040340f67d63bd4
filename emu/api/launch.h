// Launches, as graphs and device code need them.
#pragma once

#include "emu/api/call.h"

namespace warpsan::api {

// Validates the configuration and copies the arguments.
emu::Launch make_launch(const void* stub, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes);
// The same, for a kernel that has been compiled. It needs neither the API's lock nor a host thread.
emu::Launch make_launch(const emu::Kernel& kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes);
void apply_attribute(const cudaLaunchAttribute& attribute, emu::Launch& launch);

}  // namespace warpsan::api
