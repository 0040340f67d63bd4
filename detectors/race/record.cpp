#include "detectors/race/record.h"

#include <algorithm>

#include "detectors/race/rule.h"
#include "detectors/shadow/definedness.h"
#include "detectors/shadow/line_rule.h"
#include "detectors/shadow/page_sharing.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {

using emu::SiteKind;
using Slot = Shadow::Slot;

namespace {

void note_definedness(CurrentAccess& current, Slot& slot) {
  if (current.type.writes() && (current.site->flags & emu::Site::kReadsToo) == 0) return;
  if (is_unwritten(*current.object, slot)) {
    current.met_unwritten = true;
  } else if (is_never_written(slot.cell.write)) {
    slot.cell.write = kInitialWrite;
  }
}

// A read, or a device-scope atomic update, that joins the readers of a cell whose write happens before it.
bool try_joining(const CurrentAccess& current, Slot& slot, Epoch kind, OrderedFor write) {
  const Epoch self = current.epoch;
  const Epoch previous = slot.read & ~kFlagBits;
  const Epoch flags = slot.read & kFlagBits;
  const bool superseded =
      previous < current.watermark && ((flags & kAtomics) <= kind || current.object->space == Space::shared);
  if (superseded || (flags != kReadAfterAtomic && (flags & kAtomics) != 0 && previous >= current.watermark &&
                     observes_earlier_updates(*current.site) && EpochOwner(previous).activity == current.activity)) {
    // Another stream's atomic would race with a read, and not with this update.
    const bool reads = previous != 0 && ((flags & kAtomics) == 0 || flags == kReadAfterAtomic);
    if (reads && kind == kAtomics && current.object->space != Space::shared) {
      if (flags == kTwoReads) return false;
      slot.cell.write = previous | kReadBeforeAtomics;
    }
    slot.read = self | kind;
    return true;
  }
  if ((flags & kAtomics) != kind || (flags & kTwoReads) == kTwoReads) return false;
  if (flags == kind && same_thread_and_tick(previous, self)) return true;

  // The write must happen before every thread that the reader set stands for, since they will not look at it again.
  const Epoch sharing = sharing_of(current, previous, self);
  if (sharing == 0 || write < (sharing == kReadSharedInGrid ? OrderedFor::activity : OrderedFor::block)) {
    if (flags != 0 || kind != 0 || current.in_call() || !current.happens_after(previous)) return false;
    slot.read = self;
    return true;
  }
  if ((flags & kReadSharedInGrid) != 0) return true;
  slot.second = std::min(previous, self);
  slot.read = std::max(previous, self) | sharing | kind;
  return true;
}

// Handles the cases that need no History. Returns false, having changed nothing, for the rest.
bool try_simple(const CurrentAccess& current, Slot& slot) {
  if (slot.read == kSpilled || (slot.read & kVolatileReads) != 0) return false;
  if (current.lane != nullptr && may_be_stale(slot.cell, state_of(*current.lane), *current.site)) return false;
  const OrderedFor write = current.order_of(slot.cell.write & ~kUnwritten);
  if (write == OrderedFor::nobody) return false;
  if (current.type.kind == SiteKind::write) {
    if (!current.happens_after(slot.read)) return false;
    if ((slot.read & kTwoReads) != 0 && slot.read >= current.watermark && !current.happens_after(slot.second))
      return false;
    slot.cell.write = current.epoch;
    slot.read = 0;
    return true;
  }
  // Unwritten bytes never become read-shared, because each reader must learn that they are unwritten.
  if (is_never_written(slot.cell.write) || (slot.cell.write & kUnwritten) != 0) {
    const bool first =
        current.type.kind == SiteKind::read && slot.read < current.watermark && (slot.read & kAtomics) == 0;
    if (first) slot.read = current.epoch;
    return first;
  }
  if (current.type.kind == SiteKind::read) return try_joining(current, slot, 0, write);
  return current.type == AccessClass{SiteKind::atomic_write, Scope::device} &&
         try_joining(current, slot, kAtomics, write);
}

void record_slot(CurrentAccess& current, Slot& slot) {
  note_definedness(current, slot);
  if (try_simple(current, slot)) return;
  shadow_of(*current.object)->update(slot, &current, [&](History& history) {
    check_and_remember(history, current, slot.address);
  });
}

// For a copy, a library's call or host code, which is one thread. See shadow/line_rule.h.
struct SingleThreadJudge {
  CurrentAccess& current;
  bool counts_as_written, is_shared_with_host;

  [[nodiscard]] Standing standing_of(Epoch earlier) const {
    if (tick_of(earlier) == tick_of(current.epoch)) return Standing::same_block;
    return current.order_of(earlier) == OrderedFor::activity ? Standing::past : Standing::unrelated;
  }
  [[nodiscard]] static Epoch independent_bits() { return 0; }
  [[nodiscard]] static bool only_reads_object() { return false; }
  [[nodiscard]] static bool may_be_stale(Epoch /*write*/) { return false; }
  // Whether such bytes are written after all depends on their values, which only cells look at.
  [[nodiscard]] bool accepts(LineBytes undefined, LineBytes never) const {
    if (undefined == 0 && (never == 0 || counts_as_written)) return true;
    current.met_unwritten |= !is_shared_with_host;
    return !is_shared_with_host;
  }
};

// For the words of an expanded line. A copy or fill has the device to itself, and most of them need only a comparison
// and a store.
std::uintptr_t record_words_below_watermark(const CurrentAccess& current, std::uintptr_t address, std::uintptr_t end) {
  Cell* cell = &shadow_of(*current.object)->word_at(address);
  const Epoch watermark = current.watermark;
  const bool writes = current.type.writes();
  for (; address + 4 <= end && !is_in_line(*cell) && cell->read < watermark; address += 4, ++cell) {
    if (writes && (cell->write & ~kUnwritten) < watermark) {
      *cell = {current.epoch, 0};
    } else if (!writes && (cell->read & kAtomics) == 0 && is_defined_before(cell->write, watermark)) {
      cell->read = current.epoch;
    } else {
      break;
    }
  }
  return address;
}

void record_in_cells(CurrentAccess& current, std::uintptr_t address, std::uintptr_t end) {
  if (current.activity->kind == Activity::Kind::transfer && address % 4 == 0)
    address = record_words_below_watermark(current, address, end);
  if (address == end) return;
  shadow_of(*current.object)->for_each_slot(address, end - address, true, [&](Slot& slot) {
    record_slot(current, slot);
  });
}

// For a plain access that no kernel makes.
void record_in_lines(CurrentAccess& current, std::uintptr_t address, std::uintptr_t end) {
  Shadow& shadow = *shadow_of(*current.object);
  const Space space = current.object->space;
  SingleThreadJudge judge{current, shadow.counts_as_written(*current.object),
                          space == Space::managed || space == Space::pinned};
  const bool writes = current.type.writes();
  Shadow::for_each_line(address, end - address, [&](std::uintptr_t line, std::uintptr_t from, std::uintptr_t to) {
    const LineAccess access = LineAccess::by_thread(bytes_between(from - line, to - line), current.epoch,
                                                    writes ? LineAccess::Role::write : LineAccess::Role::read);
    if (!shadow.try_change_line(line, [&](auto& locked) {
          return writes ? write_line(locked, access, judge) : read_line(locked, access, judge);
        }))
      record_in_cells(current, from, to);
  });
}

// A chunk at a time, so that the lines of the whole range never take up memory at once.
void record_long_transfer(CurrentAccess& current, std::uintptr_t address, std::uintptr_t end) {
  constexpr std::size_t kChunk = PageSharing::kChunkBytes;
  PageSharing sharing;
  while (address < end) {
    const std::uintptr_t next = std::min(end, address + kChunk - (address - current.object->begin) % kChunk);
    record_in_lines(current, address, next);
    if (next - address == kChunk) sharing.share(&shadow_of(*current.object)->line_at(address));
    address = next;
  }
}

}  // namespace

void record(CurrentAccess& current, std::uintptr_t address, std::size_t bytes) {
  WARPSAN_DCHECK(current.object->contains(address, bytes) && current.site->id != 0);
  current.address = address;
  current.size = bytes;
  if (bytes == 0) return;
  if (current.lane != nullptr) return record_in_cells(current, address, address + bytes);

  const emu::Object& object = *current.object;
  Shadow& shadow = *shadow_of(object);
  if (current.type.writes()) prepare_logs_for_write(object, *current.activity, *current.clock);
  if (current.type.is_relaxed()) return record_in_cells(current, address, address + bytes);
  const bool is_transfer = current.activity->kind == Activity::Kind::transfer;
  if (is_transfer) shadow.expect_dense_use(address, bytes);
  // Host threads may be accessing the lines of managed or pinned memory.
  if (is_transfer && bytes >= PageSharing::kShortestTransfer && object.space == Space::global &&
      object.begin % kLineBytes == 0) {
    record_long_transfer(current, address, address + bytes);
  } else {
    record_in_lines(current, address, address + bytes);
  }
  const std::size_t offset = address - object.begin;
  if (is_transfer && current.type.writes() && offset <= shadow.defined_prefix && offset + bytes > shadow.defined_prefix)
    shadow.defined_prefix = offset + bytes;
}

void record_relaxed(CurrentAccess& current, std::uintptr_t address, std::size_t bytes, bool needs_history,
                    const std::function<void(History*)>& perform) {
  current.address = address;
  current.size = bytes;
  Shadow& shadow = *shadow_of(*current.object);
  shadow.for_each_slot(address, bytes, true, [&](Slot& slot) {
    if (slot.address != address) return record_slot(current, slot);
    if (!needs_history && slot.read != kSpilled) {
      record_slot(current, slot);
      return perform(nullptr);
    }
    note_definedness(current, slot);
    shadow.update(slot, &current, [&](History& history) {
      perform(&history);
      check_and_remember(history, current, address);
    });
  });
}

void change_history(CurrentAccess current, std::uintptr_t address, const std::function<void(History&)>& change) {
  Shadow& shadow = *shadow_of(*current.object);
  shadow.for_each_slot(address, 1, false, [&](Slot& slot) { shadow.update(slot, &current, change); });
}

void complete_async_write(CurrentAccess current, std::uintptr_t address, std::size_t bytes) {
  current.address = address;
  current.size = bytes;
  Shadow& shadow = *shadow_of(*current.object);
  shadow.for_each_slot(address, bytes, true, [&](Slot& slot) {
    shadow.update(slot, &current, [&](History& history) {
      const bool written = history.written;
      history.forget_async_write();
      check_and_remember(history, current, slot.address);
      history.written = written;
    });
  });
}

}  // namespace warpsan::detect
