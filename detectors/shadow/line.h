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

// Shifts of 128 bits are slow on some processors.
inline constexpr auto kBytesBelow = [] {
  std::array<LineBytes, kLineBytes + 1> below{};
  for (unsigned end = 1; end <= kLineBytes; ++end) below[end] = kWholeLine >> (kLineBytes - end);
  return below;
}();

// For 0 <= begin <= end <= kLineBytes.
constexpr LineBytes bytes_between(unsigned begin, unsigned end) { return kBytesBelow[end] ^ kBytesBelow[begin]; }
constexpr bool has_byte(LineBytes bytes, unsigned offset) { return (bytes >> offset & 1) != 0; }

// Which thread accessed each byte of a line, and how.
class LineUse {
 public:
  enum class Role : std::uint8_t {
    write,
    undefined_write,  // of bytes that were copied from memory that nothing had written
    read,
    // With one earlier read in the list, these stand for all reads by the block since its barrier, or by the launch.
    read_shared_in_block,
    read_shared_in_grid,
  };

  LineUse() = default;
  // The thread that accessed byte b is (b + bias) / stride.
  constexpr LineUse(int bias, unsigned stride, Role role)
      : bits_(static_cast<std::uint32_t>(bias) << kBiasShift | stride << kStrideShift | static_cast<unsigned>(role)) {}
  static constexpr LineUse by_thread(unsigned thread, Role role) {
    return {static_cast<int>(thread * kLineBytes), kLineBytes, role};
  }

  bool operator==(const LineUse&) const = default;
  [[nodiscard]] constexpr int bias() const { return static_cast<std::int32_t>(bits_) >> kBiasShift; }
  [[nodiscard]] constexpr int stride() const { return static_cast<std::uint8_t>(bits_ >> kStrideShift); }
  [[nodiscard]] constexpr Role role() const { return static_cast<Role>(bits_ % (1U << kStrideShift)); }
  [[nodiscard]] constexpr bool writes() const { return role() <= Role::undefined_write; }
  [[nodiscard]] constexpr unsigned thread_at(unsigned offset) const {
    return (static_cast<int>(offset) + bias()) / stride();
  }
  [[nodiscard]] constexpr bool has_threads_of(LineUse other) const {
    return (bits_ ^ other.bits_) >> kStrideShift == 0;
  }
  [[nodiscard]] constexpr LineUse as(Role role) const { return {bias(), static_cast<unsigned>(stride()), role}; }

 private:
  static constexpr unsigned kStrideShift = 3, kBiasShift = 11;
  std::uint32_t bits_;
};

#pragma pack(push, 4)
struct LineAccess {
  using Role = LineUse::Role;

  LineBytes bytes;  // those that it still stands for
  Epoch epoch;      // with no thread
  LineUse use;

  static LineAccess by_thread(LineBytes bytes, Epoch epoch, Role role) {
    return {bytes, epoch.without_thread(), LineUse::by_thread(epoch.thread(), role)};
  }

  bool operator==(const LineAccess&) const = default;
  [[nodiscard]] Role role() const { return use.role(); }
  [[nodiscard]] bool writes() const { return use.writes(); }
  [[nodiscard]] Epoch epoch_at_byte(unsigned offset) const { return epoch.plus_threads(use.thread_at(offset)); }
  [[nodiscard]] LineAccess only(LineBytes part, Role role) const { return {part, epoch, use.as(role)}; }
};
#pragma pack(pop)

using LineAccesses = std::span<const LineAccess>;

inline LineBytes bytes_with(LineAccesses accesses, LineAccess::Role role) {
  LineBytes bytes = 0;
  for (const LineAccess& access : accesses) bytes |= access.role() == role ? access.bytes : 0;
  return bytes;
}

// Where a line keeps its list when that is too long for the line itself. These are in a parallel array, whose pages
// cost nothing until they are used.
struct alignas(64) LongLine {
  std::array<LineAccess, 9> accesses;
};

// It is guarded by a sequence lock, so that the many readers of a line that is already read-shared write nothing.
class alignas(64) Line {
 public:
  static constexpr std::size_t kShortList = 2;

  // Calls visit(LineAccesses) on a copy of the list, unless the line is expanded. `long_line()` gives the line's
  // LongLine.
  template <class GetLongLine, class Visit>
  [[gnu::always_inline]] bool try_peek(GetLongLine long_line, Visit visit) const {
    for (unsigned attempts = 0;; relax(attempts)) {
      const Version version = __atomic_load_n(&version_, __ATOMIC_ACQUIRE);
      const unsigned count = __atomic_load_n(&count_, __ATOMIC_ACQUIRE);
      if (is_expanded()) return false;
      LongLine copy;
      if (count <= short_list_.size()) {
        std::memcpy(copy.accesses.data(), short_list_.data(), sizeof short_list_);
      } else {
        copy = long_line();
      }
      std::atomic_thread_fence(std::memory_order_acquire);
      if (version % 2 != 0 || __atomic_load_n(&version_, __ATOMIC_RELAXED) != version) continue;
      visit(LineAccesses(copy.accesses.data(), count));
      return true;
    }
  }

  // Adds the access's bytes to the last entry of a short list, if that has the same epoch and use, as when a thread
  // works through a chunk. An entry before it must be a write that allows(LineAccess), and that keeps some bytes.
  // Returns false, having changed nothing, in any other case. It takes a third of the instructions that LockedLine
  // does.
  template <class Allows>
  [[gnu::always_inline]] bool try_extend_last(const LineAccess& access, Allows allows) {
    Version version = __atomic_load_n(&version_, __ATOMIC_ACQUIRE);
    const unsigned count = __atomic_load_n(&count_, __ATOMIC_RELAXED);
    if (version % 2 != 0 || count == 0 || count > short_list_.size()) return false;
    LineAccess &first = short_list_[0], &last = short_list_[count - 1];
    if (last.epoch != access.epoch || last.use != access.use) return false;
    const bool has_earlier = count == short_list_.size();
    const LineBytes kept = access.writes() ? first.bytes & ~access.bytes : first.bytes;
    if (has_earlier ? !first.writes() || kept == 0 || !allows(first) : !access.writes()) return false;
    // It fails if anything that was read above has changed.
    if (!__atomic_compare_exchange_n(&version_, &version, version + 1, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      return false;
    if (has_earlier) first.bytes = kept;
    last.bytes |= access.bytes;
    __atomic_store_n(&version_, version + 2, __ATOMIC_RELEASE);
    return true;
  }

  // These two may be out of date by the time that they return.
  [[nodiscard]] bool is_expanded() const { return __atomic_load_n(&is_expanded_, __ATOMIC_RELAXED); }
  // Whether a read has lately found that others stand for it.
  [[nodiscard]] bool is_read_often() const { return __atomic_load_n(&is_read_often_, __ATOMIC_RELAXED); }

  // For lines that nothing is changing. It may be wrong in saying no.
  [[nodiscard]] bool has_same_list_as(const Line& other) const {
    return !is_expanded_ && !other.is_expanded_ && count_ == other.count_ && count_ <= short_list_.size() &&
           std::ranges::equal(std::span(short_list_).first(count_), std::span(other.short_list_).first(count_));
  }

 private:
  template <class GetLongLine>
  friend class LockedLine;
  // Even while the line is not locked.
  using Version = std::uint32_t;

  std::array<LineAccess, kShortList> short_list_;
  Version version_;
  std::uint8_t count_;
  bool is_expanded_, is_read_often_;
};
static_assert(sizeof(Line) == kLineBytes / 2, "shadow memory grows with this, and a zeroed one is an empty list");

// A line, for as long as one worker may change it. Accesses that are left with no bytes are dropped at the end.
template <class GetLongLine>
class LockedLine {
 public:
  [[gnu::always_inline]] LockedLine(Line& line, GetLongLine long_line) : line_(line), long_line_(long_line) {
    for (unsigned attempts = 0;; relax(attempts)) {
      version_ = __atomic_load_n(&line.version_, __ATOMIC_RELAXED);
      if (version_ % 2 == 0 && __atomic_compare_exchange_n(&line.version_, &version_, version_ + 1, false,
                                                           __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) [[likely]] {
        break;
      }
    }
    count_ = line.count_;
    list_ = is_long() ? long_line().accesses.data() : line.short_list_.data();
  }
  LockedLine(const LockedLine&) = delete;
  LockedLine& operator=(const LockedLine&) = delete;

  [[gnu::always_inline]] ~LockedLine() {
    const bool was_long = is_long();
    for (unsigned i = count_; i-- > 0;) {
      if (list_[i].bytes == 0 && i != --count_) list_[i] = list_[count_];
    }
    if (was_long && !is_long()) std::memcpy(line_.short_list_.data(), list_, sizeof line_.short_list_);
    __atomic_store_n(&line_.count_, count_, __ATOMIC_RELEASE);
    __atomic_store_n(&line_.version_, version_ + 2, __ATOMIC_RELEASE);
  }

  [[nodiscard]] std::span<LineAccess> accesses() const { return {list_, count_}; }
  [[nodiscard]] bool is_full() const { return count_ == std::tuple_size_v<decltype(LongLine::accesses)>; }
  [[nodiscard]] bool is_expanded() const { return line_.is_expanded_; }
  void set_expanded(bool is_expanded) {
    for (LineAccess& access : accesses()) access.bytes = 0;
    __atomic_store_n(&line_.is_expanded_, is_expanded, __ATOMIC_RELAXED);
  }
  void set_read_often(bool is_read_often) { __atomic_store_n(&line_.is_read_often_, is_read_often, __ATOMIC_RELAXED); }

  // Makes it the only access.
  [[gnu::always_inline]] void assign(const LineAccess& access) {
    list_ = line_.short_list_.data();
    count_ = 1;
    copy(access, list_[0]);
  }

  // Returns false if there is no room. The warps of a block that share a line mostly come to share one entry.
  [[nodiscard, gnu::always_inline]] bool add(const LineAccess& access) {
    if (access.bytes == 0) return true;
    LineAccess* unused = nullptr;
    for (LineAccess& each : accesses()) {
      if (each.epoch == access.epoch && each.use == access.use) {
        each.bytes |= access.bytes;
        return true;
      }
      if (each.bytes == 0 && unused == nullptr) unused = &each;
    }
    if (unused == nullptr) {
      if (is_full()) return false;
      if (count_ == line_.short_list_.size())
        list_ = static_cast<LineAccess*>(std::memcpy(long_line_().accesses.data(), list_, sizeof line_.short_list_));
      unused = &list_[count_++];
    }
    copy(access, *unused);
    return true;
  }

 private:
  // Field by field, since the processor cannot forward several narrow stores to one wide load.
  [[gnu::always_inline]] static void copy(const LineAccess& from, LineAccess& to) {
    to.bytes = from.bytes;
    to.epoch = from.epoch;
    to.use = from.use;
  }
  [[nodiscard]] bool is_long() const { return count_ > line_.short_list_.size(); }

  Line& line_;
  GetLongLine long_line_;
  Line::Version version_;
  LineAccess* list_;
  unsigned count_;
};

}  // namespace warpsan::detect
