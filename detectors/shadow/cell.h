// The shadow of one word, and the updates that need nothing but the cell.
//
// A race needs an earlier access that conflicts with this one and does not precede it. A cell keeps enough earlier
// accesses that, if there is one, it holds one: the last write, and witnesses for the reads since. One read is enough
// while each read follows the last. Two are enough once they are *independent*, meaning that no thread can come to
// follow both without a barrier that also puts every other read behind it. Anything harder (fences, partial warps,
// several streams, mixed kinds) spills into a History, which keeps what it cannot prove redundant.
#pragma once

#include <atomic>

#include "detectors/happens_before/block_state.h"
#include "detectors/happens_before/epoch.h"

namespace warpsan::detect {

struct Cell {
  // The last plain write, or 0. In a spilled cell, the History's address.
  Stamp write;
  // A witness with flags, 0, or a marker. A second witness is in a parallel array, touched only if needed. It never
  // has a later tick than this one, so a horizon that passes this one passes both.
  Stamp read;
};
static_assert(sizeof(Cell) == 16, "shadow memory grows with this");

// The flags of Cell::write.
// The bytes were copied from memory that nothing had written. The stamp then passes no horizon, so one comparison
// tells that a write is both earlier and defined.
constexpr Stamp kUnwritten = Stamp{1} << 63;
// It is a read, which followed the write and precedes the atomic updates in Cell::read. Whatever would race with the
// write races with one of those.
constexpr Stamp kReadBeforeAtomics = 2;
constexpr Stamp kVolatileWrite = 1;  // see volatiles.h

// The flags of Cell::read. With kBlockCrowd or kGridCrowd, the write precedes, and is defined for, the whole crowd.
constexpr Stamp kAtomics = 1;                             // the witnesses are device-scope atomic updates, not reads
constexpr Stamp kBlockCrowd = 2;                          // two independent threads of one block, since one barrier
constexpr Stamp kGridCrowd = 4;                           // two blocks of one launch, or two positions of one call
constexpr Stamp kTwoReads = kBlockCrowd | kGridCrowd;     // any other two reads
constexpr Stamp kReadAfterAtomic = kTwoReads | kAtomics;  // one read; the second witness is an atomic update
// The witnesses are volatile reads, and stand for no others. It fails every test below; see volatiles.h.
constexpr Stamp kVolatileReads = Stamp{1} << 63;

// Markers in Cell::read. They have no flags and are later than any stamp, so they fail every test below.
constexpr Stamp kLocked = stamp_at(kTickLimit);
constexpr Stamp kSplit = kLocked + site_bits(1);  // the two halves have cells of their own
constexpr Stamp kSpilled = kLocked + site_bits(2);

[[gnu::always_inline]] inline Stamp peek(const Cell& cell) { return __atomic_load_n(&cell.read, __ATOMIC_ACQUIRE); }

// Whoever replaces anything but kLocked owns the cell. A block's shared memory has only one worker.
[[gnu::always_inline]] inline Stamp try_lock(Cell& cell, bool shared) {
  return shared ? cell.read : __atomic_exchange_n(&cell.read, kLocked, __ATOMIC_ACQUIRE);
}
[[gnu::always_inline]] inline void unlock(Cell& cell, Stamp read, bool shared = false) {
  if (shared) {
    cell.read = read;
  } else {
    __atomic_store_n(&cell.read, read, __ATOMIC_RELEASE);
  }
}

[[gnu::always_inline]] inline bool is_defined_before(Stamp write, Stamp horizon) {
  return write != 0 && write < horizon;
}

// Whether `stamp` is a lone, unflagged access by the same thread in the same tick.
[[gnu::always_inline]] inline bool is_own(Stamp stamp, Stamp self) { return ((stamp ^ self) & ~kSiteBits) == 0; }

// Whether the witnesses already stand for any thread of this block. `kind` is 0 or kAtomics.
[[gnu::always_inline]] inline bool crowd_includes(Stamp read, const FastState& watch, Stamp kind, bool shared) {
  if (shared) return read >= watch.epoch && (read & kFlagBits) == (kBlockCrowd | kind);
  return ((read & kFlagBits) == (kGridCrowd | kind) && read >= watch.launch_floor) ||
         (read & (kTickBits | kFlagBits)) == (watch.now | kBlockCrowd | kind);
}

// Later lanes mostly come next in memory, and a locked update cannot overlap its cache miss with anything.
template <class Word>
[[gnu::always_inline]] inline void look_ahead(const Word* word) {
  constexpr std::size_t kWords = 64;
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(word) + kWords * sizeof(Word)));
}

// These return false if the access needs more thought. They may have recorded it, which the next attempt will accept.

[[gnu::always_inline]] inline bool try_read(Cell& cell, const FastState& watch, Stamp self, bool shared) {
  Stamp read = shared ? cell.read : peek(cell);
  if (shared) {
    if (__builtin_expect_with_probability(read >= watch.epoch, true, 0.7)) return crowd_includes(read, watch, 0, true);
    if (!is_defined_before(cell.write, watch.epoch)) return false;
    cell.read = self;
    return true;
  }
  if (read >= watch.horizon) return crowd_includes(read, watch, 0, false);
  look_ahead(&cell);
  // An atomic update in global memory still matters to other streams' reads. The write is looked at last, so that a
  // writer on another worker either is seen here or sees this read.
  return (read & kAtomics) == 0 &&
         __atomic_compare_exchange_n(&cell.read, &read, self, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) &&
         is_defined_before(__atomic_load_n(&cell.write, __ATOMIC_ACQUIRE), watch.horizon);
}

// For a relaxed atomic update whose result is dropped. Only a kernel that never releases has independent threads, and
// there such an update has nothing else to do.
[[gnu::always_inline]] inline bool try_shared_update(Cell& cell, const FastState& watch, Stamp self) {
  if (cell.read >= watch.epoch) {
    return crowd_includes(cell.read, watch, kAtomics, true) ||
           (watch.independent_bits != 0 && is_own(cell.read ^ kAtomics, self));
  }
  if (watch.independent_bits == 0 || !is_defined_before(cell.write, watch.epoch)) return false;
  cell.read = self | kAtomics;
  return true;
}

[[gnu::always_inline]] inline bool try_write(Cell& cell, const FastState& watch, Stamp self, bool shared) {
  const Stamp horizon = shared ? watch.epoch : watch.horizon;
  if (!shared) look_ahead(&cell);
  const Stamp read = try_lock(cell, shared);
  if ((read < horizon || is_own(read, self)) && (cell.write < horizon || is_own(cell.write, self))) [[likely]] {
    cell.write = self;
    unlock(cell, 0, shared);
    return true;
  }
  if (!shared && read != kLocked) unlock(cell, read);
  return false;
}

}  // namespace warpsan::detect
