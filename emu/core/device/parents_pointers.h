// A child grid cannot reach its parent's shared or local memory. But blocks reuse that memory, so the parent's address
// may well be one of the child's own by the time it runs. Such a pointer among a launch's arguments is therefore
// *tagged*: its upper bits are set, so that it points nowhere and tells a report where it came from.
#pragma once

#include <warpsan/operations.h>

#include <cstdint>

namespace warpsan::emu {

constexpr unsigned kParentsPointerShift = 48;
constexpr std::uintptr_t kParentsSharedTag = 0x7e5a, kParentsLocalTag = 0x7e5c;

constexpr std::uintptr_t tag_parents_pointer(std::uintptr_t address, Space space) {
  return address | (space == Space::shared ? kParentsSharedTag : kParentsLocalTag) << kParentsPointerShift;
}

// Space::none unless the address is derived from a tagged pointer.
constexpr Space space_of_parents_pointer(std::uintptr_t address) {
  switch (address >> kParentsPointerShift) {
    case kParentsSharedTag: return Space::shared;
    case kParentsLocalTag: return Space::local;
    default: return Space::none;
  }
}

}  // namespace warpsan::emu
