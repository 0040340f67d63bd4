// The forms of cvt that pack or unpack elements of less than 16 bits.
#pragma once

#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {

// Returns false, and takes no modifier, if the cvt is of another form.
bool try_packed_conversion(Emitter& e);

}  // namespace warpsan::ptx
