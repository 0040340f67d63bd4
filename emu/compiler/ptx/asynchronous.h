// cp.async, and the mbarriers that threads and copies arrive at.
#pragma once

#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {

void use_mbarrier(Emitter& e);
void copy_asynchronously(Emitter& e);

}  // namespace warpsan::ptx
