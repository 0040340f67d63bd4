// The arithmetic of cp.reduce.async.bulk and its tensor form.
#pragma once

#include <warpsan/tile_types.h>

#include <cstddef>

namespace warpsan::emu {

// Whether the hardware has this reduction for this type. Every type has Reduction::none.
bool has_reduction(ElementType type, Reduction reduction);

// Each element of the destination is updated atomically, since other workers may be reducing into it. The type must
// have the reduction, and the destination must be aligned for the type. Reduction::none is a plain copy.
void reduce_bytes(std::byte* destination, const std::byte* source, std::size_t bytes, Reduction reduction,
                  ElementType type);

}  // namespace warpsan::emu
