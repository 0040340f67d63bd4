#include "detectors/race/record.h"

#include <algorithm>

#include "detectors/race/cross_check.h"
#include "detectors/race/rule.h"
#include "detectors/shadow/definedness.h"
#include "detectors/shadow/line_rule.h"
#include "detectors/shadow/page_sharing.h"
#include "detectors/shadow/shortcuts.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {

using emu::SiteKind;
using Slot = Shadow::Slot;

namespace {

void note_definedness(CurrentAccess& current, Slot& slot) {
  if (current.type.writes() && (current.site->flags & emu::Site::kReadsToo) == 0) return;
  if (is_unwritten(*current.object, slot)) {
    current.met_unwritten = true;
  } else if (slot.history() == nullptr && !slot.write.exists()) {
    slot.write = LastWrite(kInitialWrite);
  }
}

// See shadow/transitions.h.
struct FullJudge {
  const CurrentAccess& current;

  [[nodiscard]] Relation of_conflicting(Epoch earlier) const {
    if (earlier < current.watermark)
      return !earlier || current.object->space == Space::shared ? Relation::obsolete : Relation::past;
    if (same_thread_and_tick(earlier, current.epoch)) return Relation::own;
    switch (current.order_of(earlier)) {
      case OrderedFor::activity: return Relation::past;
      case OrderedFor::block: return Relation::before_barrier;
      case OrderedFor::thread: return Relation::ordered;
      default: return Relation::unknown;
    }
  }

  [[nodiscard]] Relation of_compatible(Epoch earlier) const {
    const Relation order = of_conflicting(earlier);
    // What comes after an asynchronous operation need not come after all that its start did.
    if (current.is_asynchronous() && order > Relation::past && order != Relation::own) {
      if (current.is_in_queue_behind(earlier)) return Relation::ordered;
      return EpochOwner(earlier).activity == current.activity ? Relation::concurrent : Relation::unknown;
    }
    if (order == Relation::ordered && current.is_read_for_a_barrier(current.epoch)) return Relation::unknown;
    // That a contract allows two accesses to overlap does not put one before the other.
    if (order != Relation::unknown && !(order == Relation::ordered && current.in_call())) return order;
    switch (reader_set_of(current, earlier, current.epoch)) {
      case ReaderSet::of_grid: return Relation::independent_in_grid;
      case ReaderSet::of_block: return Relation::independent_in_block;
      default: return EpochOwner(earlier).activity == current.activity ? Relation::concurrent : Relation::unknown;
    }
  }

  [[nodiscard]] static bool accepts_undefined() { return true; }
};

// None if the table has no rows for the access.
std::optional<CellAccess> cell_access_of(const CurrentAccess& current, const Slot& slot) {
  if (current.lane != nullptr && may_be_stale(slot, state_of(*current.lane), *current.site)) return std::nullopt;
  if (current.type.kind == SiteKind::read) return CellAccess::read;
  if (current.type.kind == SiteKind::write) return CellAccess::write;
  if (current.type != AccessClass{SiteKind::atomic_write, Scope::device}) return std::nullopt;
  return observes_earlier_updates(*current.site) ? CellAccess::observing_update : CellAccess::update;
}

void record_slot(CurrentAccess& current, Slot& slot) {
  note_definedness(current, slot);
  const std::optional<CellAccess> access = cell_access_of(current, slot);
  if (access && try_transition(slot, *access, current.epoch, FullJudge{current})) return;
  shadow_of(*current.object)->update(slot, &current, [&](History& history) {
    check_and_remember(history, current, slot.address);
  });
}

// For a copy, a library's call, host code or an asynchronous operation, which is one thread. See shadow/line_rule.h.
struct SingleThreadJudge {
  CurrentAccess& current;
  bool counts_as_written, is_shared_with_host;

  [[nodiscard]] Standing standing_of(const LineAccess& earlier) const {
    if (earlier.epoch.tick() == current.epoch.tick()) return Standing::same_block;
    return current.order_of(earlier.epoch) == OrderedFor::activity ? Standing::past : Standing::unrelated;
  }
  [[nodiscard]] static Independence independence() { return Independence::none; }
  [[nodiscard]] static bool only_reads_object() { return false; }
  [[nodiscard]] static bool may_be_stale(Epoch /*write*/) { return false; }
  // Whether such bytes are written after all depends on their values, which only cells look at.
  [[nodiscard]] bool accepts(LineBytes undefined, LineBytes never) const {
    if (undefined == 0 && (never == 0 || counts_as_written)) return true;
    current.met_unwritten |= !is_shared_with_host;
    return !is_shared_with_host;
  }
};

void record_in_cells(CurrentAccess& current, std::uintptr_t address, std::uintptr_t end) {
  if (current.activity->kind == Activity::Kind::transfer && address % 4 == 0) {
    Cell* cell = &shadow_of(*current.object)->word_at(address);
    const Epoch watermark = current.watermark, self = current.epoch;
    const bool writes = current.type.writes();
    while (address + 4 <= end && try_transfer(*cell++, watermark, self, writes)) address += 4;
  }
  if (address == end) return;
  shadow_of(*current.object)->for_each_slot(address, end - address, true, [&](Slot& slot) {
    record_slot(current, slot);
  });
}

// For a plain access that no kernel's thread makes.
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

// For an access that no kernel makes.
void record_for_one_thread(CurrentAccess& current, std::uintptr_t address, std::size_t bytes) {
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

void end_async_write(History& history, const CurrentAccess& current, std::uintptr_t address) {
  const bool written = history.written;
  history.forget_async_write();
  check_and_remember(history, current, address);
  history.written = written;
}

// Runs `record`, which takes the access through shadow memory. The mirror then gets it by `rule`.
template <class Record>
void record_cross_checked(CurrentAccess& current, std::uintptr_t address, std::size_t bytes,
                          decltype(check_and_remember)* rule, Record record) {
  WARPSAN_DCHECK(current.object->contains(address, bytes) && current.site->id != 0);
  current.address = address;
  current.size = bytes;
  if (bytes == 0) return;
  shadow_of(*current.object)->tile_reads.prepare_for(current);
  if constexpr (!kIsCheckingBuild) return record();

  const MirrorLock lock;
  current.copy = CurrentAccess::Copy::for_shadow;
  // The caller may be adding up several ranges.
  const bool had_met_unwritten = std::exchange(current.met_unwritten, false);
  record();
  cross_check::after_general_path(current, rule);
  current.met_unwritten |= had_met_unwritten;
  current.copy = CurrentAccess::Copy::not_compared;
}

}  // namespace

void record(CurrentAccess& current, std::uintptr_t address, std::size_t bytes) {
  record_cross_checked(current, address, bytes, check_and_remember, [&] {
    if (current.is_asynchronous() && !current.type.is_relaxed() && current.object->space != Space::shared)
      return record_in_lines(current, address, address + bytes);
    if (current.lane != nullptr) return record_in_cells(current, address, address + bytes);
    record_for_one_thread(current, address, bytes);
  });
}

void record_relaxed(CurrentAccess& current, std::uintptr_t address, std::size_t bytes, bool needs_history,
                    const std::function<void(History*)>& perform) {
  Shadow& shadow = *shadow_of(*current.object);
  const auto record_and_perform = [&](Slot& slot) {
    if (slot.address != address) return record_slot(current, slot);
    if (!needs_history && slot.history() == nullptr) {
      record_slot(current, slot);
      return perform(nullptr);
    }
    note_definedness(current, slot);
    shadow.update(slot, &current, [&](History& history) {
      perform(&history);
      check_and_remember(history, current, address);
    });
  };
  record_cross_checked(current, address, bytes, check_and_remember,
                       [&] { shadow.for_each_slot(address, bytes, true, record_and_perform); });
}

void change_history(CurrentAccess current, std::uintptr_t address, const std::function<void(History&)>& change) {
  Shadow& shadow = *shadow_of(*current.object);
  shadow.for_each_slot(address, 1, false, [&](Slot& slot) { shadow.update(slot, &current, change); });
}

void cross_check_recorded(CurrentAccess current, std::uintptr_t address, std::size_t bytes) {
  if constexpr (!kIsCheckingBuild) return;
  const MirrorLock lock;
  current.address = address;
  current.size = bytes;
  current.met_unwritten = false;
  cross_check::after_general_path(current, check_and_remember);
}

void cross_check_completed_write(CurrentAccess current, std::uintptr_t address, std::size_t bytes) {
  record_cross_checked(current, address, bytes, end_async_write, [] {});
}

void complete_async_write(CurrentAccess current, std::uintptr_t address, std::size_t bytes) {
  Shadow& shadow = *shadow_of(*current.object);
  record_cross_checked(current, address, bytes, end_async_write, [&] {
    shadow.for_each_slot(address, bytes, true, [&](Slot& slot) {
      shadow.update(slot, &current, [&](History& history) { end_async_write(history, current, slot.address); });
    });
  });
}

}  // namespace warpsan::detect
