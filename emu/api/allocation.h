// Allocation, as other API families need it.
#pragma once

#include <span>

#include "emu/api/call.h"
#include "emu/core/memory/permissions.h"

namespace warpsan::api {

// Object::api_flags holds the program's own flags, and above them these.
constexpr std::uint32_t kProgramFlags = 0xff;
constexpr std::uint32_t kFreeQueued = 1U << 8;
constexpr std::uint32_t kStreamOrdered = 1U << 9;  // it is from a pool or a graph
constexpr std::uint32_t kHeldByGraph = 1U << 10;   // its graph has been launched, and no free has been queued since

// Fails if the device is out of memory.
emu::Object& allocate(std::size_t bytes, Space space, emu::Family family, int device = host_thread().device);

// Fails, with a finding, unless `pointer` starts a live object of `family`.
emu::Object& object_to_free(void* pointer, emu::Family family);

// For a graph's node, which can free only a graph's memory. That may be between two of its lives, so it is judged when
// the node runs.
emu::Object& object_for_free_node(void* pointer);

// Fails on overflow.
std::size_t allocation_size(std::size_t row_bytes, std::size_t height, std::size_t depth);

// Null for pageable memory, which memory that is no longer registered has become again.
emu::Object* object_at(const void* pointer);

// Null unless the whole range is memory that exists.
const emu::Object* live_object_at(const void* pointer, std::size_t bytes = 1);

// Fails unless the range lies in a live object of that space, which is managed or pinned.
const emu::Object& require_space(const void* pointer, std::size_t bytes, Space space);

const emu::Variable& variable_of(const void* symbol);

// Who may use stream-ordered memory: at first its own device, and then those that the program names.
emu::Permissions only_for(int device);
emu::Permissions with_access(emu::Permissions permissions, std::span<const cudaMemAccessDesc> access);
emu::Protection protection_of(cudaMemAccessFlags flags);

// Takes the object out of its pool's statistics, or away from its graph, if it came from one.
void return_to_pool(emu::Object& object);
// Null if it came from none.
cudaMemPool_t pool_of(const emu::Object& object);
void forget_advice(const emu::Object& object);

}  // namespace warpsan::api
