// The live Thrust vectors, for the bounds that no allocation shows: a vector in host memory, or one that its allocator
// placed inside a larger allocation.
#pragma once

#include <warpsan/contract.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace warpsan::detect {

void remember_container(const void* data, std::size_t bytes, std::size_t capacity);
void forget_container(const void* data, std::size_t capacity);

struct NamedVector {
  std::string name;
  std::uintptr_t begin;
};
std::optional<NamedVector> named_vector_at(std::uintptr_t address);

// Whether two addresses are in, or at the end of, different vectors or allocations. `are_of_vectors` says that both
// come from a vector's iterators.
bool are_in_different_containers(const void* first, const void* last, bool are_of_vectors);

// See __warpsan_container_reach(). `by_member` says that the call is made by some vector's constructor or member.
Reach reach_from(const void* element, std::size_t element_bytes, bool by_member);

}  // namespace warpsan::detect
