// The shadow of a *line*: 128 aligned bytes of global memory, which is what one coalesced access by a warp covers.
//
// Word cells (cell.h) take six times the memory that they shadow, and a locked instruction for each word. Yet the 32
// words of a line mostly have one history, but for the thread, which rises with the address. So a line starts out
// *compact*: it has a short list of accesses, each with the bytes that it still stands for, and a rule that gives each
// byte's thread. That is exact to the byte, so halves and bytes cost no more than words.
//
// The list holds what the words' cells would: for each byte its last write, and its readers since. It takes only
// accesses that plainly race with nothing. Any other access *expands* the line into word cells, and so does one that
// the list has no room for. A warp that overwrites a whole line makes it compact again.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>

#include "detectors/happens_before/epoch.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {

constexpr unsigned kLineBytes = 128;

// Bit i stands for byte i of a line.
using LineBytes = unsigned __int128;
constexpr LineBytes kWholeLine = ~LineBytes{0};

// For 0 <= begin < end <= kLineBytes.
constexpr LineBytes bytes_between(unsigned begin, unsigned end) {
  return kWholeLine >> (kLineBytes - (end - begin)) << begin;
}
constexpr bool has_byte(LineBytes bytes, unsigned offset) { return (bytes >> offset & 1) != 0; }

struct [[gnu::packed, gnu::aligned(4)]] LineAccess {
  enum class Role : std::uint32_t {
    write,
    undefined_write,  // of bytes that were copied from memory that nothing had written
    read,
    // With one earlier read in the list, these stand for all reads by the block since its barrier, or by the launch.
    read_shared_in_block,
    read_shared_in_grid,
  };

  LineBytes bytes;
  Epoch epoch;  // with no thread
  // The thread that accessed byte b is (b + bias) / stride.
  std::int32_t bias : 20;
  std::uint32_t stride : 8;
  Role role : 4;

  // By one thread.
  static LineAccess by_thread(LineBytes bytes, Epoch epoch, Role role) {
    return {bytes, without_thread(epoch), static_cast<std::int32_t>(thread_of(epoch) * kLineBytes), kLineBytes, role};
  }

  bool operator==(const LineAccess&) const = default;
  [[nodiscard]] bool writes() const { return role <= Role::undefined_write; }
  [[nodiscard]] unsigned thread_at(unsigned offset) const { return (offset + bias) / stride; }
  [[nodiscard]] Epoch epoch_at_byte(unsigned offset) const { return epoch + thread_bits(thread_at(offset)); }
  [[nodiscard]] bool has_threads_of(const LineAccess& other) const {
    return bias == other.bias && stride == other.stride;
  }
  [[nodiscard]] LineAccess only(LineBytes part, Role as) const { return {part, epoch, bias, stride, as}; }
};

// A line's accesses, while they are being looked at or changed.
class LineHistory {
 public:
  static constexpr unsigned kCapacity = 9;

  [[nodiscard]] std::span<LineAccess> accesses() { return {accesses_.data(), count_}; }
  [[nodiscard]] std::span<const LineAccess> accesses() const { return {accesses_.data(), count_}; }

  // Returns false if there is no room. The warps of a block that share a line mostly come to share one entry.
  [[nodiscard, gnu::always_inline]] bool add(const LineAccess& access) {
    if (access.bytes == 0) return true;
    LineAccess* unused = nullptr;
    for (LineAccess& each : accesses()) {
      if (each.epoch == access.epoch && each.role == access.role && each.has_threads_of(access)) {
        each.bytes |= access.bytes;
        return true;
      }
      if (each.bytes == 0) unused = &each;
    }
    if (unused == nullptr && count_ == kCapacity) return false;
    *(unused != nullptr ? unused : &accesses_[count_++]) = access;
    return true;
  }

  [[nodiscard]] LineBytes bytes_with(LineAccess::Role role) const {
    LineBytes bytes = 0;
    for (const LineAccess& access : accesses()) bytes |= access.role == role ? access.bytes : 0;
    return bytes;
  }

 private:
  friend class Line;

  std::array<LineAccess, kCapacity> accesses_;  // those with no bytes left are dropped when it is stored
  unsigned count_ = 0;
};

// Where a line keeps its list when that is too long for the line itself. These are in a parallel array, whose pages
// cost nothing until they are used.
struct alignas(64) LongLine {
  std::array<LineAccess, LineHistory::kCapacity> accesses;
};

// It is guarded by a sequence lock, so that the many readers of a line that is already read-shared write nothing.
class alignas(64) Line {
 public:
  static constexpr unsigned kShortList = 2;
  // Even while the line is not locked.
  using Version = std::uint32_t;

  // Copies out a consistent state. `long_line()` gives the line's LongLine.
  template <class GetLongLine>
  [[gnu::always_inline]] Version load(LineHistory& history, bool& is_expanded, GetLongLine long_line) const {
    for (unsigned attempts = 0;; relax(attempts)) {
      const Version version = __atomic_load_n(&version_, __ATOMIC_ACQUIRE);
      history.count_ = __atomic_load_n(&count_, __ATOMIC_ACQUIRE);
      is_expanded = is_expanded_;
      if (history.count_ <= kShortList) [[likely]] {
        std::memcpy(history.accesses_.data(), short_list_.data(), sizeof short_list_);
      } else {
        history.accesses_ = long_line().accesses;
      }
      std::atomic_thread_fence(std::memory_order_acquire);
      if (version % 2 == 0 && __atomic_load_n(&version_, __ATOMIC_RELAXED) == version) [[likely]] {
        return version;
      }
    }
  }

  // For lines that nothing is changing. It may be wrong in saying no.
  [[nodiscard]] bool has_same_list_as(const Line& other) const {
    return !is_expanded_ && !other.is_expanded_ && count_ == other.count_ && count_ <= kShortList &&
           std::ranges::equal(std::span(short_list_).first(count_), std::span(other.short_list_).first(count_));
  }

  // Fails if the line has changed since it had that version.
  [[nodiscard]] bool try_lock(Version version) {
    return __atomic_compare_exchange_n(&version_, &version, version + 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
  }
  void unlock() { __atomic_store_n(&version_, version_ + 1, __ATOMIC_RELEASE); }

  // These two need the lock.
  template <class GetLongLine>
  [[gnu::always_inline]] void store(const LineHistory& history, GetLongLine long_line) {
    unsigned count = 0;
    for (const LineAccess& access : history.accesses()) count += access.bytes != 0 ? 1 : 0;
    LineAccess* next = count <= kShortList ? short_list_.data() : long_line().accesses.data();
    for (const LineAccess& access : history.accesses()) {
      if (access.bytes != 0) *next++ = access;
    }
    is_expanded_ = false;
    __atomic_store_n(&count_, count, __ATOMIC_RELEASE);
  }
  void set_expanded() {
    count_ = 0;
    is_expanded_ = true;
  }

 private:
  std::array<LineAccess, kShortList> short_list_;
  Version version_;
  std::uint8_t count_;
  bool is_expanded_;
};
static_assert(sizeof(Line) == kLineBytes / 2, "shadow memory grows with this, and a zeroed one is an empty list");

// What a change to a line's history came to.
enum class LineUpdate : std::uint8_t { unchanged, changed, needs_cells };

}  // namespace warpsan::detect
