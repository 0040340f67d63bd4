// Which memory has a shadow, and for how long.
#pragma once

#include "emu/abi/lane.h"
#include "emu/abi/object.h"

namespace warpsan::detect {

// Gives a new object its shadow, unless it is of a kind that nothing checks.
void create_shadow(emu::Object& object);
void destroy_shadow(emu::Object& object);

// A Block object keeps one shadow for its shared memory, from launch to launch and from block to block.
void attach_shared_shadow(emu::Block& block);
void clear_shared_shadow(emu::Block& block);

}  // namespace warpsan::detect
