// Bulk and tensor copies, asynchronous stores, and the fences between proxies.
#pragma once

#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {

// Each gets an instruction whose first modifiers have been taken.
// cp.async.bulk and cp.reduce.async.bulk.
void copy_in_bulk(Emitter& e, bool reduces);
// st.async and red.async.
void store_asynchronously(Emitter& e);
// fence.proxy.
void fence_proxies(Emitter& e);
// tensormap.
void change_tensor_map(Emitter& e);

}  // namespace warpsan::ptx
