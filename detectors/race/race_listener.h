// Findings merge races by source line. The comparison with the reference detector needs each racing byte.
#pragma once

#include <cstddef>

namespace warpsan::detect {

// Called, if set, on the thread that finds a race. `offset` counts from the start of the object.
extern void (*race_listener)(bool shared, std::size_t offset, std::size_t bytes);

}  // namespace warpsan::detect
