// Which device may use which device's memory (CUDA C++ Programming Guide, "Peer-to-Peer Memory Access"). All functions
// here are thread-safe.
//
// A device reaches its own memory, and that of the peers that it has enabled. Pools and virtual memory pay no heed to
// peer access: each of their ranges has permissions of its own.
#pragma once

#include <array>
#include <cstdint>

#include "emu/core/memory/objects.h"

namespace warpsan::emu {

void set_peer_access(int device, int peer, bool enabled);
bool has_peer_access(int device, int peer);

using Permissions = std::array<Protection, kMaxDevices>;  // by device

// The range must be one that was given before, or overlap none.
void set_permissions(std::uintptr_t address, std::size_t bytes, const Permissions& permissions);
// Of all ranges that lie within this one.
void clear_permissions(std::uintptr_t address, std::size_t bytes);

struct Permission {
  Protection protection = Protection::read_write;
  bool is_by_range = false;  // and not by peer access
};
// The least that kernels on `device` may do with any of these bytes of the object.
Permission permission_of(int device, const Object& object, std::uintptr_t address, std::size_t bytes);

// Grows whenever an answer of permission_of() may have changed.
std::uint64_t permissions_version();

}  // namespace warpsan::emu
