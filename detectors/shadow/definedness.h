// Which bytes of global and shared memory nothing has written. The cell's last write says so, with no state of its own.
#pragma once

#include <algorithm>
#include <vector>

#include "detectors/shadow/shadow.h"

namespace warpsan::detect {

inline bool is_unwritten(const emu::Object& object, const Shadow::Slot& slot) {
  const History* history = slot.history();
  const bool touched = history != nullptr ? history->touched : slot.write.exists();
  if (history != nullptr ? history->written : slot.write.is_defined()) return false;
  const Shadow& shadow = *shadow_of(object);
  if (shadow.starts_written && !touched) return false;
  if (object.space != Space::managed && object.space != Space::pinned) return true;
  // Host code that warpsan did not compile may have written it. It starts as zeros, so any other value proves a write.
  const auto* bytes = reinterpret_cast<const char*>(slot.address);
  return !shadow.written_unseen && std::all_of(bytes, bytes + slot.size, [](char byte) { return byte == 0; });
}

struct ByteRange {
  std::size_t offset, bytes;
};
// The parts of a range that nothing has written, as offsets from its start.
std::vector<ByteRange> unwritten_ranges(const emu::Object& object, std::uintptr_t address, std::size_t bytes);
// How many of the object's first bytes are defined. It looks at `wanted` of them at least, and remembers the answer.
std::size_t defined_prefix(const emu::Object& object, std::size_t wanted);
// The last plain write of a byte, if any. If the byte is unwritten, that is the copy which brought it.
Epoch last_write_of(const emu::Object& object, std::uintptr_t address);
void mark_unwritten(const emu::Object& object, std::uintptr_t address, std::size_t bytes);
// Gives the bytes that have no write yet this one, which leaves them undefined.
void add_first_write(const emu::Object& object, std::uintptr_t address, std::size_t bytes, Epoch write);

}  // namespace warpsan::detect
