// The kernels, variables and sites of every translation unit that is loaded. All functions here are thread-safe.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "emu/abi/records.h"

namespace warpsan::emu {

// Null if no loaded module has it.
const Kernel* find_kernel(const void* host_stub);
const Kernel* find_kernel_by_symbol(std::string_view symbol);
const Variable* find_variable(const void* host_symbol);

// The kernels that device code can launch, and whose code is still deferred.
std::vector<const Kernel*> deferred_child_kernels();

inline bool has_device_side(const Kernel& kernel) { return kernel.batch != 0 || kernel.code.exists(); }

// Gives the batch's code to the deferred kernels of `home`, and the addresses of that module's variables to the batch.
// Nobody may be reading those kernels' code.
void register_batch(const Module& batch, const Module& home);

// The user's line that this host thread is calling from. Null in code that warpsan did not compile.
const Site* current_call_site();

// False if the compiler saw that the program drops the result of the API call now being made.
bool call_result_is_used();

// Numbers a site that belongs to no kernel, unless it has a number.
std::uint32_t shared_site_id(const Site& site);
const Site& site_by_id(const Kernel* kernel, std::uint32_t id);

// Every shared variable that `kernel` may reach, and one more than the greatest `shared_index` of any module.
std::vector<const Variable*> shared_variables_of(const Kernel& kernel);
std::uint32_t shared_index_limit();

}  // namespace warpsan::emu
