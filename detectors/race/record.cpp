#include "detectors/race/record.h"

#include <algorithm>

namespace warpsan::detect {

using emu::SiteKind;
using Slot = Shadow::Slot;

namespace {

bool is_unwritten(const emu::Object& object, const Slot& slot) {
  const History* history = slot.history();
  const bool touched = history != nullptr ? history->touched : slot.cell.write != 0;
  if (history != nullptr ? history->written : touched && (slot.cell.write & kUnwritten) == 0) return false;
  const Shadow& shadow = *shadow_of(object);
  if (shadow.starts_written && !touched) return false;
  if (object.space != Space::managed && object.space != Space::pinned) return true;
  // Host code that we cannot see may have written it. It starts as zeros, so anything else proves that.
  const auto* bytes = reinterpret_cast<const char*>(slot.address);
  return !shadow.written_unseen && std::all_of(bytes, bytes + slot.size, [](char byte) { return byte == 0; });
}

void note_definedness(Accessor& accessor, Slot& slot) {
  if (accessor.type.writes() && (accessor.site->flags & emu::Site::kReadsToo) == 0) return;
  if (is_unwritten(*accessor.object, slot)) {
    accessor.met_unwritten = true;
  } else if (slot.cell.write == 0) {
    slot.cell.write = kInitialWrite;
  }
}

// A read, or a device-scope atomic update, that joins the witnesses of a cell whose write precedes it.
bool try_joining(const Accessor& accessor, Slot& slot, Stamp kind, Precedence write) {
  const Stamp self = accessor.stamp;
  const Stamp past = slot.read & ~kFlagBits;
  const Stamp flags = slot.read & kFlagBits;
  const bool dead = past < accessor.horizon && ((flags & kAtomics) <= kind || accessor.object->space == Space::shared);
  if (dead || (flags != kReadAfterAtomic && (flags & kAtomics) != 0 && past >= accessor.horizon &&
               takes_a_ticket(accessor) && Party(past).activity == accessor.activity)) {
    // Another stream's atomic would race with a read, and not with this update.
    const bool reads = past != 0 && ((flags & kAtomics) == 0 || flags == kReadAfterAtomic);
    if (reads && kind == kAtomics && accessor.object->space != Space::shared) {
      if (flags == kTwoReads) return false;
      slot.cell.write = past | kReadBeforeAtomics;
    }
    slot.read = self | kind;
    return true;
  }
  if ((flags & kAtomics) != kind || (flags & kTwoReads) == kTwoReads) return false;
  if (flags == kind && same_thread_and_tick(past, self)) return true;

  // The write must precede a whole crowd, because its members will not look at the write again.
  const Stamp crowd = crowd_of(accessor, past, self);
  if (crowd == 0 || write < (crowd == kGridCrowd ? Precedence::activity : Precedence::block)) {
    if (flags != 0 || kind != 0 || accessor.in_call() || !accessor.follows(past)) return false;
    slot.read = self;
    return true;
  }
  if ((flags & kGridCrowd) != 0) return true;
  slot.second = std::min(past, self);
  slot.read = std::max(past, self) | crowd | kind;
  return true;
}

// Handles the cases that need no History. Returns false, having changed nothing, for the rest.
bool try_simple(const Accessor& accessor, Slot& slot) {
  if (slot.read == kSpilled || (slot.read & kVolatileReads) != 0) return false;
  const Precedence write = accessor.precedence(slot.cell.write & ~kUnwritten);
  if (write == Precedence::none) return false;
  if (accessor.type.kind == SiteKind::write) {
    if (!accessor.follows(slot.read)) return false;
    if ((slot.read & kTwoReads) != 0 && slot.read >= accessor.horizon && !accessor.follows(slot.second)) return false;
    slot.cell.write = accessor.stamp;
    slot.read = 0;
    return true;
  }
  // No crowd may form on unwritten bytes, because each of its members must be told.
  if (slot.cell.write == 0 || (slot.cell.write & kUnwritten) != 0) {
    const bool first =
        accessor.type.kind == SiteKind::read && slot.read < accessor.horizon && (slot.read & kAtomics) == 0;
    if (first) slot.read = accessor.stamp;
    return first;
  }
  if (accessor.type.kind == SiteKind::read) return try_joining(accessor, slot, 0, write);
  return accessor.type == AccessClass{SiteKind::atomic_write, Scope::device} &&
         try_joining(accessor, slot, kAtomics, write);
}

void record_slot(Accessor& accessor, Slot& slot) {
  note_definedness(accessor, slot);
  if (try_simple(accessor, slot)) return;
  shadow_of(*accessor.object)->update(slot, accessor, [&](History& history) {
    history.access(accessor, slot.address);
  });
}

// A copy or fill has the device to itself, and most of its words need only a comparison and a store.
std::uintptr_t record_settled_words(const Accessor& accessor, std::uintptr_t address, std::uintptr_t end) {
  Cell* cell = &shadow_of(*accessor.object)->word_at(address);
  const Stamp horizon = accessor.horizon;
  const bool writes = accessor.type.writes();
  for (; address + 4 <= end; address += 4, ++cell) {
    // A store comes first so that a fresh page faults once, not once to be read and again to be written.
    if (reinterpret_cast<std::uintptr_t>(cell) % 4096 == 0) __atomic_fetch_add(&cell->write, 0, __ATOMIC_RELAXED);
    if (cell->read >= horizon) break;
    if (writes && (cell->write & ~kUnwritten) < horizon) {
      *cell = {accessor.stamp, 0};
    } else if (!writes && (cell->read & kAtomics) == 0 && is_defined_before(cell->write, horizon)) {
      cell->read = accessor.stamp;
    } else {
      break;
    }
  }
  return address;
}

}  // namespace

void record(Accessor& accessor, std::uintptr_t address, std::size_t bytes) {
  accessor.address = address;
  accessor.size = bytes;
  Shadow& shadow = *shadow_of(*accessor.object);
  const auto visit = [&](Slot& slot) { record_slot(accessor, slot); };
  if (accessor.activity->kind != Activity::Kind::transfer) {
    if (bytes != 0) shadow.for_each_slot(address, bytes, true, visit);
    return;
  }
  shadow.expect_dense_use(address, bytes);
  for (const std::uintptr_t end = address + bytes; address < end;) {
    if (address % 4 == 0) address = record_settled_words(accessor, address, end);
    const std::uintptr_t next = std::min(end, (address | 3) + 1);
    if (address < end) shadow.for_each_slot(address, next - address, true, visit);
    address = next;
  }
}

void record_relaxed(Accessor& accessor, std::uintptr_t address, std::size_t bytes, bool needs_history,
                    const std::function<void(History*)>& perform) {
  accessor.address = address;
  accessor.size = bytes;
  Shadow& shadow = *shadow_of(*accessor.object);
  shadow.for_each_slot(address, bytes, true, [&](Slot& slot) {
    if (slot.address != address) return record_slot(accessor, slot);
    if (!needs_history && slot.read != kSpilled) {
      record_slot(accessor, slot);
      return perform(nullptr);
    }
    note_definedness(accessor, slot);
    shadow.update(slot, accessor, [&](History& history) {
      perform(&history);
      history.access(accessor, address);
    });
  });
}

void change_history(Accessor accessor, std::uintptr_t address, const std::function<void(History&)>& change) {
  Shadow& shadow = *shadow_of(*accessor.object);
  shadow.for_each_slot(address, 1, false, [&](Slot& slot) { shadow.update(slot, accessor, change); });
}

void complete_async_write(Accessor accessor, std::uintptr_t address, std::size_t bytes) {
  accessor.address = address;
  accessor.size = bytes;
  Shadow& shadow = *shadow_of(*accessor.object);
  shadow.for_each_slot(address, bytes, true, [&](Slot& slot) {
    shadow.update(slot, accessor, [&](History& history) {
      const bool written = history.written;
      history.forget_async_write();
      history.access(accessor, slot.address);
      history.written = written;
    });
  });
}

std::vector<Run> unwritten_runs(const emu::Object& object, std::uintptr_t address, std::size_t bytes) {
  std::vector<Run> runs;
  if (shadow_of(object) == nullptr || bytes == 0) return runs;
  shadow_of(object)->for_each_slot(address, bytes, false, [&](const Slot& slot) {
    if (!is_unwritten(object, slot)) return;
    const std::size_t from = std::max(slot.address, address) - address;
    const std::size_t to = std::min(slot.address + slot.size, address + bytes) - address;
    if (runs.empty() || runs.back().offset + runs.back().bytes != from) runs.push_back({from, 0});
    runs.back().bytes += to - from;
  });
  return runs;
}

void mark_unwritten(const emu::Object& object, std::uintptr_t address, std::size_t bytes) {
  if (shadow_of(object) == nullptr || bytes == 0) return;
  shadow_of(object)->for_each_slot(address, bytes, true, [&](Slot& slot) {
    if (History* history = slot.history()) {
      history->written = false;
    } else if (slot.cell.write != 0) {
      slot.cell.write |= kUnwritten;
    }
  });
}

}  // namespace warpsan::detect
