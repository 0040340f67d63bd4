// The shadow cell of one word, and the fast paths that need nothing but the cell.
//
// A race needs a previous access that conflicts with the current one and does not happen before it. A cell keeps enough
// previous accesses that, if there is such a one, the cell holds one. As in FastTrack, that is the last write and the
// reads since, and one read is enough for as long as each read happens after the last.
//
// When two reads are concurrent the word becomes *read-shared*. FastTrack then keeps a vector of all readers. Here two
// readers stand for the whole *reader set*, provided that they are *independent*: no thread can come to happen after
// both except through a barrier, and that barrier also puts every other reader behind it. So a write that races with
// any reader races with one of the two. Relaxed atomic updates, which conflict with each other no more than reads do,
// are kept in the same way.
//
// Anything harder (fences, partial warp barriers, several streams, mixed kinds) spills into a History, which keeps
// every access that it cannot prove redundant. Nothing is ever evicted.
#pragma once

#include <atomic>

#include "detectors/happens_before/epoch.h"
#include "detectors/happens_before/fast_state.h"

namespace warpsan::detect {

struct Cell {
  // The last plain write, or 0. In a spilled cell, the History's address.
  Epoch write;
  // A reader with flags, 0, or a marker. The second reader is in a parallel array, which is touched only if needed. It
  // never has a later tick than the first, so a watermark that passes the first passes both.
  Epoch read;
};
static_assert(sizeof(Cell) == 16, "shadow memory grows with this");

// Cell::write of a word in global memory whose line is compact (line.h). The cell then holds nothing, and every fast
// path fails without touching it. In shared memory it is the same as the next.
constexpr Epoch kInLine = 0;
constexpr Epoch kNeverWritten = site_bits(1);
constexpr bool is_never_written(Epoch write) { return write <= kNeverWritten; }

// The flags of Cell::write.
// The bytes were copied from memory that nothing had written. The epoch is then above every watermark, so one
// comparison tells that a write is both earlier and defined.
constexpr Epoch kUnwritten = Epoch{1} << 63;
// The field holds a read instead, which happened after the write and before the atomic updates in Cell::read. The write
// can be dropped, since whatever would race with it races with that read or with those updates.
constexpr Epoch kReadBeforeAtomics = 2;
constexpr Epoch kVolatileWrite = 1;  // see volatiles.h

// The flags of Cell::read. With kReadSharedInBlock or kReadSharedInGrid, the write is defined, and happens before every
// thread that the reader set stands for.
constexpr Epoch kAtomics = 1;            // the readers are device-scope atomic updates, not reads
constexpr Epoch kReadSharedInBlock = 2;  // two independent threads of one block, since one barrier
constexpr Epoch kReadSharedInGrid = 4;   // two blocks of one launch, or two positions of one call
constexpr Epoch kTwoReads = kReadSharedInBlock | kReadSharedInGrid;  // any other two reads
constexpr Epoch kReadAfterAtomic = kTwoReads | kAtomics;             // one read; the second reader is an atomic update
// The readers are volatile, and stand for no others. With this bit set, every fast path below fails; see volatiles.h.
constexpr Epoch kVolatileReads = Epoch{1} << 63;

// Markers in Cell::read. They have no flags and are later than any epoch, so every fast path below fails.
constexpr Epoch kLocked = kEndOfTime;
constexpr Epoch kSplit = kLocked + site_bits(1);  // the two halves have cells of their own
constexpr Epoch kSpilled = kLocked + site_bits(2);

[[gnu::always_inline]] inline bool is_in_line(const Cell& cell) {
  return __atomic_load_n(&cell.write, __ATOMIC_ACQUIRE) == kInLine;
}

[[gnu::always_inline]] inline Epoch peek(const Cell& cell) { return __atomic_load_n(&cell.read, __ATOMIC_ACQUIRE); }

// Returns what Cell::read held. The caller owns the cell unless that is kLocked. Cells of shared memory (`shared`) are
// not locked, since a block runs on one worker at a time.
[[gnu::always_inline]] inline Epoch try_lock(Cell& cell, bool shared) {
  if (shared) return cell.read;
  if (is_in_line(cell)) return kLocked;
  const Epoch read = __atomic_exchange_n(&cell.read, kLocked, __ATOMIC_ACQUIRE);
  if (read == kLocked || !is_in_line(cell)) [[likely]] {
    return read;
  }
  // The line has been made compact meanwhile. It may even have been expanded again, which has replaced the lock.
  Epoch locked = kLocked;
  __atomic_compare_exchange_n(&cell.read, &locked, 0, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  return kLocked;
}
[[gnu::always_inline]] inline void unlock(Cell& cell, Epoch read, bool shared = false) {
  if (shared) {
    cell.read = read;
  } else {
    __atomic_store_n(&cell.read, read, __ATOMIC_RELEASE);
  }
}

[[gnu::always_inline]] inline bool is_defined_before(Epoch write, Epoch watermark) {
  return !is_never_written(write) && write < watermark;
}

// Whether `epoch` is a lone, unflagged access by the same thread in the same tick.
[[gnu::always_inline]] inline bool is_own(Epoch epoch, Epoch self) { return ((epoch ^ self) & ~kSiteBits) == 0; }

// Whether the reader set already stands for every thread of this block. `kind` is 0 or kAtomics.
[[gnu::always_inline]] inline bool reader_set_includes(Epoch read, const FastState& state, Epoch kind, bool shared) {
  if (shared) return read >= state.barrier_epoch && (read & kFlagBits) == (kReadSharedInBlock | kind);
  return ((read & kFlagBits) == (kReadSharedInGrid | kind) && read >= state.exclusive_since) ||
         (read & (kTickBits | kFlagBits)) == (state.now | kReadSharedInBlock | kind);
}

// Whether the read is non-coherent, and the cell's write may be its own launch's. No fast path then applies. Nor does
// one to a read of a cell that holds atomic updates.
[[gnu::always_inline]] inline bool may_be_stale(const Cell& cell, const FastState& state, const emu::Site& read) {
  return emu::is_non_coherent(read.form) && __atomic_load_n(&cell.write, __ATOMIC_RELAXED) >= state.launch_epoch;
}

// Prefetches for the lanes to come, which mostly access the next words. A locked update waits for its cache miss with
// nothing else in flight.
template <class Word>
[[gnu::always_inline]] inline void look_ahead(const Word* word) {
  constexpr std::size_t kWords = 64;
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(word) + kWords * sizeof(Word)));
}

// The fast paths return false if the access needs a slower one. They may have recorded it all the same, which is
// harmless: a thread does not race with itself.

[[gnu::always_inline]] inline bool try_read(Cell& cell, const FastState& state, Epoch self, bool shared) {
  Epoch read = shared ? cell.read : peek(cell);
  if (shared) {
    if (__builtin_expect_with_probability(read >= state.barrier_epoch, true, 0.7))
      return reader_set_includes(read, state, 0, true);
    if (!is_defined_before(cell.write, state.barrier_epoch)) return false;
    cell.read = self;
    return true;
  }
  if (read >= state.watermark) return reader_set_includes(read, state, 0, false);
  look_ahead(&cell);
  // An atomic update in global memory still matters to other streams' reads. The write is looked at last, so that a
  // writer on another worker either is seen here or sees this read.
  return (read & kAtomics) == 0 && !is_in_line(cell) &&
         __atomic_compare_exchange_n(&cell.read, &read, self, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) &&
         is_defined_before(__atomic_load_n(&cell.write, __ATOMIC_ACQUIRE), state.watermark);
}

// For a relaxed atomic update whose result is dropped. It requires independent threads, and so a kernel that never
// releases, in which such an update can be part of no release sequence.
[[gnu::always_inline]] inline bool try_shared_update(Cell& cell, const FastState& state, Epoch self) {
  if (cell.read >= state.barrier_epoch) {
    return reader_set_includes(cell.read, state, kAtomics, true) ||
           (state.independent_bits != 0 && is_own(cell.read ^ kAtomics, self));
  }
  if (state.independent_bits == 0 || !is_defined_before(cell.write, state.barrier_epoch)) return false;
  cell.read = self | kAtomics;
  return true;
}

[[gnu::always_inline]] inline bool try_write(Cell& cell, const FastState& state, Epoch self, bool shared) {
  const Epoch watermark = shared ? state.barrier_epoch : state.watermark;
  if (!shared) look_ahead(&cell);
  const Epoch read = try_lock(cell, shared);
  if ((read < watermark || is_own(read, self)) && (cell.write < watermark || is_own(cell.write, self))) [[likely]] {
    cell.write = self;
    unlock(cell, 0, shared);
    return true;
  }
  if (!shared && read != kLocked) unlock(cell, read);
  return false;
}

}  // namespace warpsan::detect
