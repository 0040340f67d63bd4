// The runtime API as device code calls it.
#include "emu/abi/entry_points.h"
#include "emu/core/events/hooks.h"

namespace warpsan::emu {

std::uint64_t __warpsan_rt_device_runtime(Lane* lane, const Site* site, unsigned /*call*/, void* /*arguments*/) {
  hooks::on_unsupported_in_kernel(*lane, *site, "the runtime API in device code");
}

}  // namespace warpsan::emu
