// The instructions of warpgroups.
#pragma once

#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {

// wgmma and setmaxnreg.
void use_warpgroup(Emitter& e);
void set_register_limit(Emitter& e);

}  // namespace warpsan::ptx
