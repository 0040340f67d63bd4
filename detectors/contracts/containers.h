// The live Thrust vectors, for the bounds that no allocation shows: a vector in host memory, or one that its allocator
// placed inside a larger allocation.
#pragma once

#include <warpsan/contract.h>

#include <cstddef>

namespace warpsan::detect {

void remember_container(const void* data, std::size_t bytes, std::size_t capacity);
void forget_container(const void* data, std::size_t capacity);

// See __warpsan_container_reach(). `by_member` says that the call is made by some vector's constructor or member.
Reach reach_from(const void* element, std::size_t element_bytes, bool by_member);

}  // namespace warpsan::detect
