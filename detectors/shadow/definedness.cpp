#include "detectors/shadow/definedness.h"

namespace warpsan::detect {

std::vector<ByteRange> unwritten_ranges(const emu::Object& object, std::uintptr_t address, std::size_t bytes) {
  std::vector<ByteRange> ranges;
  if (shadow_of(object) == nullptr || bytes == 0) return ranges;
  shadow_of(object)->for_each_slot(address, bytes, false, [&](const Shadow::Slot& slot) {
    if (!is_unwritten(object, slot)) return;
    const std::size_t from = std::max(slot.address, address) - address;
    const std::size_t to = std::min(slot.address + slot.size, address + bytes) - address;
    if (ranges.empty() || ranges.back().offset + ranges.back().bytes != from) ranges.push_back({from, 0});
    ranges.back().bytes += to - from;
  });
  return ranges;
}

Epoch last_write_of(const emu::Object& object, std::uintptr_t address) {
  Epoch last = 0;
  shadow_of(object)->for_each_slot(address, 1, false, [&](const Shadow::Slot& slot) {
    if (History* history = slot.history()) {
      for (const History::Group& group : history->groups()) {
        if (!group.type.writes() || group.type.is_relaxed()) continue;
        for (const Epoch epoch : group.epochs) last = std::max(last, epoch);
      }
    } else if ((slot.cell.write & kFlagBits) == 0) {
      last = slot.cell.write & ~kUnwritten;
    }
  });
  return last;
}

void mark_unwritten(const emu::Object& object, std::uintptr_t address, std::size_t bytes) {
  if (shadow_of(object) == nullptr || bytes == 0) return;
  shadow_of(object)->for_each_slot(address, bytes, true, [&](Shadow::Slot& slot) {
    if (History* history = slot.history()) {
      history->written = false;
    } else if (slot.cell.write != 0) {
      slot.cell.write |= kUnwritten;
    }
  });
}

}  // namespace warpsan::detect
