// The shadow cell of one word, half or byte: its last write, and its readers since. transitions.h says why that is
// enough, and how an access changes a cell.
#pragma once

#include <atomic>
#include <initializer_list>

#include "detectors/happens_before/epoch.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {

class History;

// A set of an enumeration's values.
template <class Enum>
class EnumSet {
 public:
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) bits_ |= 1U << static_cast<unsigned>(value);
  }

  [[nodiscard]] constexpr bool contains(Enum value) const { return (bits_ >> static_cast<unsigned>(value) & 1) != 0; }
  friend constexpr EnumSet operator|(EnumSet one, EnumSet other) {
    one.bits_ |= other.bits_;
    return one;
  }

 private:
  unsigned bits_ = 0;
};

// What a cell's readers are. An *update* is a relaxed atomic read-modify-write at device scope. Updates conflict with
// each other no more than reads do, so they are kept in the readers' place.
enum class CellState : std::uint8_t {
  unread,
  one_read,
  one_update,
  // These are *reader sets*: two accesses that stand for those of a whole block since one barrier, or of a whole
  // launch.
  reads_of_block,
  updates_of_block,
  reads_of_grid,
  updates_of_grid,
  // These stand for no others.
  two_reads,
  read_after_update,  // the second reader is the update
  one_volatile_read,
  two_volatile_reads,
  // These have no readers.
  locked,   // a worker is changing the cell
  split,    // its two halves have cells of their own
  spilled,  // it has more than it can hold, and points to a History
};
constexpr unsigned kCellStates = static_cast<unsigned>(CellState::spilled) + 1;

namespace states {
using enum CellState;
constexpr EnumSet kReads{one_read, reads_of_block, reads_of_grid, two_reads};
constexpr EnumSet kUpdates{one_update, updates_of_block, updates_of_grid};
constexpr EnumSet kVolatileReads{one_volatile_read, two_volatile_reads};
constexpr EnumSet kReaderSets{reads_of_block, updates_of_block, reads_of_grid, updates_of_grid};
constexpr EnumSet kPairs{two_reads, read_after_update, two_volatile_reads};
constexpr EnumSet kUnpacked = EnumSet{unread, read_after_update} | kReads | kUpdates | kVolatileReads;
}  // namespace states

// A cell's state, and its latest reader. The second reader is in a parallel array, which is touched only if needed. It
// never has a later tick than the latest, so a watermark that passes the latest passes both.
class Readers {
 public:
  constexpr Readers() = default;
  // The state's highest bit goes above the tick.
  constexpr explicit Readers(CellState state, Epoch latest = {})
      : bits_(latest.bits() + static_cast<unsigned>(state) % kLowStates +
              (std::uint64_t{static_cast<unsigned>(state) / kLowStates} << 63)) {}

  [[nodiscard]] constexpr CellState state() const {
    return static_cast<CellState>(bits_ % kLowStates + (bits_ >> 63) * kLowStates);
  }
  [[nodiscard]] constexpr Epoch latest() const { return Epoch::from_bits(bits_ & ~Epoch::kSpareBits); }
  [[nodiscard]] constexpr bool has_second() const { return (states::kReaderSets | states::kPairs).contains(state()); }
  bool operator==(const Readers&) const = default;

  // The next four take one comparison each. The first two are false for every state after `two_reads`.
  [[nodiscard]] constexpr bool are_below(Epoch watermark) const { return bits_ < watermark.bits(); }
  [[nodiscard]] constexpr bool are_one(CellState state, Epoch by) const {
    return is(state) && same_thread_and_tick(Epoch::from_bits(bits_), by);
  }
  [[nodiscard]] constexpr bool is(CellState state) const { return (bits_ & Epoch::kSpareBits) == Readers(state).bits_; }
  [[nodiscard]] constexpr bool are_reads_below(Epoch watermark) const {
    return are_below(watermark) && !states::kUpdates.contains(static_cast<CellState>(bits_ % kLowStates));
  }

 private:
  static constexpr unsigned kLowStates = 1U << Epoch::kSiteShift;
  static_assert(static_cast<unsigned>(CellState::two_reads) + 1 == kLowStates && kCellStates <= 2 * kLowStates);

  std::uint64_t bits_ = 0;
};

class LastWrite {
 public:
  // The last two have taken the place of a write that happens before them.
  enum class Kind : std::uint8_t { plain, volatile_write, read, update };

  // Zeroed memory holds this. In shared memory it is as never(). In global memory it says that the word's line is
  // compact (line.h): the cell holds nothing, and cannot be locked.
  constexpr LastWrite() = default;
  constexpr explicit LastWrite(Epoch epoch, Kind kind = Kind::plain)
      : bits_(epoch.bits() + static_cast<unsigned>(kind)) {}
  static constexpr LastWrite never() { return LastWrite(kNever); }
  // For a spilled cell.
  explicit LastWrite(History* history) : bits_(reinterpret_cast<std::uintptr_t>(history)) {}
  [[nodiscard]] History* history() const { return reinterpret_cast<History*>(bits_); }

  [[nodiscard]] constexpr Epoch epoch() const {
    return exists() ? Epoch::from_bits(bits_ & ~Epoch::kSpareBits) : Epoch();
  }
  [[nodiscard]] constexpr Kind kind() const { return static_cast<Kind>(bits_ % (1U << Epoch::kSiteShift)); }
  [[nodiscard]] constexpr bool exists() const { return bits_ > kNever.bits(); }
  // A write that exists is undefined if it copied from memory that nothing had written.
  [[nodiscard]] constexpr bool is_defined() const { return is_defined_below(kEndOfTime); }
  [[nodiscard]] constexpr LastWrite as_undefined() const { return from_bits(exists() ? bits_ | kUndefined : bits_); }
  [[nodiscard]] constexpr LastWrite with_epoch(Epoch epoch) const {
    return from_bits(epoch.bits() | (bits_ & Epoch::kSpareBits));
  }
  bool operator==(const LastWrite&) const = default;

  // These are quick, and false for an undefined write.
  [[nodiscard]] constexpr bool is_below(Epoch watermark) const { return bits_ < watermark.bits(); }
  [[nodiscard]] constexpr bool is_defined_below(Epoch watermark) const { return exists() && is_below(watermark); }
  [[nodiscard]] constexpr bool is_by(Epoch self) const { return same_thread_and_tick(Epoch::from_bits(bits_), self); }

 private:
  static constexpr Epoch kNever{0, 0, 1};
  static constexpr std::uint64_t kUndefined = std::uint64_t{1} << 63;

  static constexpr LastWrite from_bits(std::uint64_t bits) { return LastWrite(Epoch::from_bits(bits)); }

  std::uint64_t bits_ = 0;
};

// In global memory, workers lock a cell by exchanging its readers. Cells of shared memory (`shared` below) are not
// locked, since a block runs on one worker at a time.
struct Cell {
  LastWrite write;
  Readers readers;

  [[nodiscard, gnu::always_inline]] Readers peek() const { return load(readers); }
  [[nodiscard, gnu::always_inline]] LastWrite peek_write() const { return load(write); }
  [[nodiscard, gnu::always_inline]] bool is_in_line() const { return peek_write() == LastWrite(); }

  // Returns the readers. The caller owns the cell unless their state is `locked`.
  [[nodiscard, gnu::always_inline]] Readers try_lock(bool shared) {
    Readers locked(CellState::locked);
    if (shared) return readers;
    // An exchange that is bound to fail would take the cache line from the holder.
    if (is_in_line() || peek() == locked) return locked;
    const Readers before = std::atomic_ref(readers).exchange(locked, std::memory_order_acquire);
    if (before == locked || !is_in_line()) [[likely]] {
      return before;
    }
    // The line has been made compact meanwhile. It may even have been expanded again, which has replaced the lock.
    std::atomic_ref(readers).compare_exchange_strong(locked, Readers(), std::memory_order_release);
    return Readers(CellState::locked);
  }
  // The same for global memory, but it waits for other workers. It fails only if the line is compact.
  [[nodiscard, gnu::always_inline]] Readers lock() {
    for (unsigned attempts = 0;; relax(attempts)) {
      if (const Readers before = try_lock(false); !before.is(CellState::locked) || is_in_line()) return before;
    }
  }
  [[gnu::always_inline]] void unlock(Readers after, bool shared = false) {
    WARPSAN_DCHECK(readers.is(CellState::locked) || shared);
    if (shared) {
      readers = after;
    } else {
      std::atomic_ref(readers).store(after, std::memory_order_release);
    }
  }

 private:
  template <class Word>
  [[gnu::always_inline]] static Word load(const Word& word) {
    return std::atomic_ref(const_cast<Word&>(word)).load(std::memory_order_acquire);
  }
};
static_assert(sizeof(Cell) == 16, "shadow memory grows with this");

// A cell that the caller has locked. `readers` is what unlocking will store.
struct LockedCell {
  LastWrite& write;
  Readers readers;
  Epoch& second;
};

}  // namespace warpsan::detect
