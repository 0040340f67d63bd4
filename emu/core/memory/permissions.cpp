#include "emu/core/memory/permissions.h"

#include <algorithm>
#include <atomic>
#include <bitset>
#include <map>
#include <mutex>

#include "emu/support/spin_lock.h"

namespace warpsan::emu {
namespace {

struct PermittedRange {
  std::uintptr_t begin;
  Permissions permissions;
};

struct PermissionTable {
  SpinLock lock;
  std::array<std::bitset<kMaxDevices>, kMaxDevices> peers;
  std::map<std::uintptr_t, PermittedRange> by_end;
  std::atomic<std::uint64_t> version = 0;
};

PermissionTable& permission_table() { return immortal<PermissionTable>(); }

}  // namespace

void set_peer_access(int device, int peer, bool enabled) {
  PermissionTable& table = permission_table();
  const std::scoped_lock guard(table.lock);
  table.peers.at(device).set(peer, enabled);
  ++table.version;
}

bool has_peer_access(int device, int peer) {
  const std::scoped_lock guard(permission_table().lock);
  return permission_table().peers.at(device).test(peer);
}

void set_permissions(std::uintptr_t address, std::size_t bytes, const Permissions& permissions) {
  PermissionTable& table = permission_table();
  const std::scoped_lock guard(table.lock);
  table.by_end[address + bytes] = {address, permissions};
  ++table.version;
}

void clear_permissions(std::uintptr_t address, std::size_t bytes) {
  PermissionTable& table = permission_table();
  const std::scoped_lock guard(table.lock);
  table.by_end.erase(table.by_end.upper_bound(address), table.by_end.upper_bound(address + bytes));
}

Permission permission_of(int device, const Object& object, std::uintptr_t address, std::size_t bytes) {
  const bool is_virtual = object.family == Family::reservation;
  const bool is_on_a_device = object.space == Space::global || object.space == Space::constant;
  if (!is_on_a_device || (object.device == device && !is_virtual)) return {};

  PermissionTable& table = permission_table();
  const std::scoped_lock guard(table.lock);
  Permission least{.is_by_range = is_virtual};
  for (auto each = table.by_end.upper_bound(address);
       each != table.by_end.end() && each->second.begin < address + bytes; ++each)
    least = {std::min(least.protection, each->second.permissions.at(device)), true};
  if (!least.is_by_range && !table.peers.at(device).test(object.device)) least.protection = Protection::no_access;
  return least;
}

std::uint64_t permissions_version() { return permission_table().version; }

}  // namespace warpsan::emu
