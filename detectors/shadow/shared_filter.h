// Proves, for a block that runs a warp at a time, that its accesses to shared memory race with nothing, at a fraction
// of the cost of word cells.
//
// A block barrier orders all that came before it, so only the accesses of the present *interval* between two barriers
// can race. And a race needs two threads, so it is enough to know who has used each *granule* of a variable in this
// interval, and how: a 32-bit Usage. A granule is a word, or the half or byte that the kernel has been seen to access.
//
// A Usage has no site, and names one thread at most, so it could not serve a report. The filter therefore also logs the
// interval's accesses. If it cannot prove an access safe, it *hands over* that part of the variable: it replays the log
// into the word cells, and leaves that *chunk* to them for the rest of the block. So every race is still found and
// reported by the general rule. In a correct kernel the log is simply dropped at the next barrier.
//
// Most reads are of a chunk that nothing has written in this interval. Such a read is *postponed*: it goes into the log
// alone, and reaches the Usages only if a write to the chunk follows before the barrier. So is an atomic update of a
// chunk that has had no other use.
//
// An asynchronous copy marks its granules with a Usage that lets no access pass, until a wait makes that a write.
#pragma once

#include <deque>
#include <vector>

#include "detectors/shadow/usage.h"
#include "detectors/shadow/warp_access.h"
#include "emu/core/instructions/warp_moves.h"
#include "emu/support/append_buffer.h"

namespace warpsan::detect {

class SharedFilter;

class FilteredVariable;

// An asynchronous copy that some lanes of a warp have started together.
struct WarpCopy {
  FilteredVariable* variable;
  std::uint64_t chunks;
  Epoch epoch;  // lane 0's, at the start
  const emu::Site *writing, *completed;
  const emu::AddressPattern* pattern;
  std::uint32_t first, size;
  LaneMask active;
  std::uint64_t group;  // as in emu::AsyncCopy

  [[nodiscard]] std::uint32_t offset_of(unsigned lane_id) const { return first + pattern->deltas[lane_id]; }
};

// The filter's part for one shared variable.
class FilteredVariable {
 public:
  FilteredVariable(SharedFilter& filter, const emu::Object& object);
  [[nodiscard]] const emu::Object& object() const { return object_; }

  // Takes only the commonest reads, and makes no call.
  [[gnu::always_inline]] bool try_postpone_quickly(const WarpAccess& read);
  // For a read or an update. A run must have an interned pattern.
  [[gnu::always_inline]] bool try_postpone(const WarpAccess& access, Use use, Repetition repetition = {});
  // Takes a compact access of kSize bytes if it is the first in this interval to its granules, or a write of what the
  // same threads have just used. It makes no call.
  template <std::size_t kSize, Use kUse>
  [[gnu::always_inline]] bool try_first_use(const WarpAccess& access);
  // Returns false if the access needs word cells.
  bool try_access(const WarpAccess& access, Use use);

  // For an asynchronous copy of whole words into the variable, whose pattern is interned. These return false if it
  // needs word cells, which after the second know that it is in flight. The caller keeps it in the filter's list in
  // between.
  bool try_begin_copy(const WarpAccess& write, WarpCopy& copy);
  bool try_end_copy(const WarpCopy& copy);
  void hand_over(const WarpCopy& copy) { hand_over(copy.chunks); }
  // Call it once no copy that has ended is in that list.
  void shorten_log_if_long() {
    if (log_.size() >= shorten_at_) [[unlikely]] {
      shorten_log();
    }
  }

  // Gives word cells their contents, and charge of those bytes.
  void hand_over(std::size_t offset, std::size_t size) {
    if ((chunks_between(offset, offset + size) & ~handed_over_) != 0) hand_over(chunks_between(offset, offset + size));
  }

 private:
  friend SharedFilter;
  // Bit i stands for chunk i. A variable has 64 at most.
  using Chunks = std::uint64_t;

  struct Logged {
    Epoch epoch;  // lane 0's
    const emu::Site* site;
    const emu::AddressPattern* pattern;  // null unless it is interned
    std::uint32_t first;                 // lane 0's offset; or with no pattern, an index into `scattered_`
    LaneMask active;
    std::uint32_t size;
    Repetition repetition;  // only one that is postponed may have several
  };
  // Reads whose bytes were all defined.
  struct DefinedRead {
    const emu::AddressPattern* pattern = nullptr;
    std::uint32_t first = 0, size = 0;
    LaneMask active = 0;
    Repetition repetition;
    Usage::Time block_start = 0;

    bool operator==(const DefinedRead&) const = default;
  };

  [[nodiscard]] Chunks chunks_between(std::size_t begin, std::size_t end) const {
    return (Chunks{2} << ((end - 1) >> chunk_shift_)) - (Chunks{1} << (begin >> chunk_shift_));
  }
  [[gnu::always_inline]] void add_to(AppendBuffer<Logged>& log, const WarpAccess& access, Repetition repetition = {});
  [[gnu::always_inline]] bool are_defined(const WarpAccess& read, Chunks chunks, Repetition repetition);
  [[gnu::always_inline]] bool are_granules_defined(const WarpAccess& read, std::size_t first) const;
  [[gnu::always_inline]] void note_use(Chunks chunks, Use use);
  void find_defined_chunks(Chunks chunks);
  [[nodiscard]] std::uint32_t offset_of(const Logged& entry, unsigned lane_id) const;
  [[nodiscard]] const emu::Footprint* footprint_of(const emu::AddressPattern& pattern, std::size_t first,
                                                   std::size_t size) const;

  void begin_block();
  void begin_interval();
  void refine(std::size_t granule);
  void apply_postponed();
  // The bodies of try_access() and apply_postponed(); see emu::vector_code.
  bool walk(const WarpAccess& access, Use use);
  void walk_all_postponed();
  [[gnu::always_inline]] void walk_postponed(const Logged& entry);
  template <class UsageOf>
  void fill_usages(const WarpCopy& copy, UsageOf usage_of);
  void shorten_log();
  void hand_over(Chunks chunks);
  void fill_cells(std::size_t begin, std::size_t end);
  void replay(const Logged& entry, Chunks chunks);

  SharedFilter& filter_;
  const emu::Object& object_;
  unsigned granule_shift_ = 2, chunk_shift_;
  std::vector<Usage> usages_;

  Chunks handed_over_ = 0;
  bool has_had_copies_ = false;             // in this block
  Chunks defined_ = 0;                      // all of each, as far as is known
  std::vector<DefinedRead> defined_reads_;  // a cache

  // The rest is for the present interval.
  // Those in which a read or an update cannot be postponed: they have had another use, or have been handed over.
  Chunks closed_to_reads_ = 0, closed_to_updates_ = 0;
  Chunks postponed_in_ = 0;
  Chunks partly_defined_ = 0;
  bool has_observing_update_ = false;
  AppendBuffer<Logged> log_, postponed_;
  std::vector<emu::Row> scattered_;
  std::size_t shorten_at_ = 0;
};

// One for each Block.
class SharedFilter {
 public:
  // For a new launch. It attaches itself to the block's shared variables.
  void prepare(BlockState& state);
  void begin_block();

  // Call it before each access.
  [[gnu::always_inline]] void keep_time(const BlockState& state) {
    if (state.now != last_seen_) [[unlikely]] {
      advance();
    }
  }

  // Those that are in flight, the oldest first.
  [[nodiscard]] std::vector<WarpCopy>& copies_of(unsigned warp) { return copies_[warp]; }

  [[nodiscard]] UsageClock clock_of(unsigned warp) const {
    return {block_start_, interval_start_, warps_[warp].barrier, now_, has_warp_barriers_};
  }

 private:
  friend FilteredVariable;

  struct WarpTime {
    Epoch last_seen;
    Usage::Time barrier = 0;
  };

  template <class Visit>
  void for_each_copy_into(const FilteredVariable& variable, Visit visit) const;
  void advance();
  void restart_time();

  BlockState* state_ = nullptr;
  bool has_warp_barriers_ = false;
  std::deque<FilteredVariable> variables_;
  Epoch last_seen_, last_seen_barrier_;
  Usage::Time block_start_ = 0, interval_start_ = 0, now_ = 0;
  std::array<WarpTime, emu::kMaxThreadsPerBlock / emu::kWarpSize> warps_{};
  std::array<std::vector<WarpCopy>, emu::kMaxThreadsPerBlock / emu::kWarpSize> copies_;
};

// Null unless the object is a shared variable of a block that runs a warp at a time.
inline FilteredVariable* filter_of(const emu::Object& object) { return static_cast<FilteredVariable*>(object.filter); }

// Call it before looking at the word cells of an access that may be to such a variable.
inline void hand_over_from_filter(const emu::Object& object, const void* address, std::size_t size) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  if (filter_of(object) != nullptr && size != 0 && object.contains(begin, size))
    filter_of(object)->hand_over(begin - object.begin, size);
}

template <class Visit>
void SharedFilter::for_each_copy_into(const FilteredVariable& variable, Visit visit) const {
  if (!variable.has_had_copies_) return;
  for (const std::vector<WarpCopy>& copies : copies_) {
    for (const WarpCopy& copy : copies) {
      if (copy.variable == &variable) visit(copy);
    }
  }
}

inline std::uint32_t FilteredVariable::offset_of(const Logged& entry, unsigned lane_id) const {
  if (entry.pattern == nullptr) return scattered_[entry.first][lane_id];
  return entry.first + static_cast<std::uint32_t>(entry.pattern->deltas[lane_id]);
}

inline void FilteredVariable::add_to(AppendBuffer<Logged>& log, const WarpAccess& access, Repetition repetition) {
  const auto first = static_cast<std::uint32_t>(access.first);
  log.grow_if_full();
  if (access.pattern.is_interned) [[likely]] {
    log.append() = {access.epoch(), &access.site,  &access.pattern,
                    first,          access.active, static_cast<std::uint32_t>(access.size),
                    repetition};
    return;
  }
  log.append() = {access.epoch(), &access.site,
                  nullptr,        static_cast<std::uint32_t>(scattered_.size()),
                  access.active,  static_cast<std::uint32_t>(access.size)};
  emu::store_lanes(scattered_.emplace_back(),
                   emu::convert_lanes<std::uint32_t>(emu::load_lanes(access.pattern.deltas)) + first);
}

inline void FilteredVariable::note_use(Chunks chunks, Use use) {
  if (use != Use::read) closed_to_reads_ |= chunks;
  if (use != Use::update) closed_to_updates_ |= chunks;
}

// For the read with lane 0's offset at `first`.
inline bool FilteredVariable::are_granules_defined(const WarpAccess& read, std::size_t first) const {
  const std::size_t granules = std::max<std::size_t>(1, read.size >> granule_shift_);
  const std::uint32_t earliest = Usage::first_bits_at(filter_.block_start_);
  if (read.active == emu::kAllLanes && read.pattern.stride == 1 << granule_shift_ && granules == 1)
    return emu::lanes_where(emu::load_lanes<std::uint32_t>(&usages_[first >> granule_shift_]) < earliest) == 0;
  bool are_all = true;
  for (std::size_t granule = 0; granule < granules; ++granule) {
    const Usage* usages = usages_.data() + granule;
    emu::moves::for_lanes(read.active, false, [&](unsigned lane_id) __attribute__((always_inline)) {
      are_all &= usages[(first + read.pattern.deltas[lane_id]) >> granule_shift_].bits() >= earliest;
    });
  }
  return are_all;
}

// A tile whose rows are padded has no chunk that is all defined, so there each lane's granules are looked at. They stay
// defined for the rest of the block, which mostly reads them in the same way again.
inline bool FilteredVariable::are_defined(const WarpAccess& read, Chunks chunks, Repetition repetition) {
  constexpr unsigned kCacheBits = 10;
  if ((chunks & ~(defined_ | partly_defined_)) != 0) find_defined_chunks(chunks);
  if ((chunks & ~defined_) == 0) return true;
  if (std::min<std::size_t>(read.size, 1U << granule_shift_) > read.site.alignment) return false;
  if (!read.pattern.is_interned) return are_granules_defined(read, read.first);

  defined_reads_.resize(1U << kCacheBits);
  const DefinedRead key{&read.pattern,
                        static_cast<std::uint32_t>(read.first),
                        static_cast<std::uint32_t>(read.size),
                        read.active,
                        repetition,
                        filter_.block_start_};
  DefinedRead& known =
      defined_reads_[(reinterpret_cast<std::uintptr_t>(key.pattern) + key.first) * 0x9e3779b97f4a7c15 >>
                     (64 - kCacheBits)];
  if (known == key) return true;
  for (std::int64_t i = 0; i < repetition.count; ++i) {
    if (!are_granules_defined(read, read.first + i * repetition.step)) return false;
  }
  known = key;
  return true;
}

template <std::size_t kSize, Use kUse>
inline bool FilteredVariable::try_first_use(const WarpAccess& access) {
  constexpr unsigned kSizeShift = std::countr_zero(kSize | 16);
  const emu::InternedPattern* pattern = kSize != 0 ? emu::as_interned(access.pattern) : nullptr;
  const Chunks chunks = chunks_between(access.begin, access.end);
  const std::size_t lowest = access.first + access.pattern.lowest;
  if (pattern == nullptr || access.state.now != filter_.last_seen_ || (chunks & (handed_over_ | postponed_in_)) != 0 ||
      granule_shift_ > kSizeShift || access.site.alignment < 1U << granule_shift_ || lowest != access.begin ||
      log_.is_full() || log_.size() >= shorten_at_)
    return false;
  const emu::Footprint* footprint = pattern->footprints[kSizeShift][granule_shift_].load(std::memory_order_acquire);
  if (footprint == nullptr || footprint->row_count == 0 || access.first + access.pattern.highest + kSize > object_.size)
    return false;

  const FirstUse first_use(kUse, access.first_thread(), filter_.clock_of(access.warp));
  Usage* const usages = usages_.data() + (lowest >> granule_shift_);
  const auto for_each_row = [&](auto visit) __attribute__((always_inline)) {
#pragma nounroll
    for (unsigned row = 0; row < footprint->row_count; ++row) {
      visit(usages + row * emu::kWarpSize, emu::load_lanes(footprint->lanes[row]),
            emu::load_lanes<std::uint32_t>(usages + row * emu::kWarpSize),
            (emu::load_lanes(footprint->lane_bits[row]) & access.active) != 0);
    }
  };
  LaneMask others = 0;
  for_each_row([&](Usage* /*row*/, const emu::Words& lane_ids, const emu::Words& before, const auto& is_used)
                   __attribute__((always_inline)) {
                     others |= emu::lanes_where(is_used && !first_use.replaces(before, lane_ids));
                   });
  if (others != 0) return false;
  for_each_row([&](Usage* row, const emu::Words& lane_ids, const emu::Words& before, const auto& is_used)
                   __attribute__((always_inline)) {
                     emu::store_lanes(static_cast<void*>(row), is_used ? first_use.of(lane_ids) : before);
                   });
  note_use(chunks, kUse);
  log_.append() = {access.epoch(), &access.site, pattern, static_cast<std::uint32_t>(access.first),
                   access.active,  kSize};
  return true;
}

inline bool FilteredVariable::try_postpone_quickly(const WarpAccess& read) {
  const Chunks chunks = chunks_between(read.begin, read.end);
  if (read.state.now != filter_.last_seen_ || (chunks & (closed_to_reads_ | ~defined_)) != 0 ||
      !read.pattern.is_interned || postponed_.is_full())
    return false;
  postponed_in_ |= chunks;
  note_use(chunks, Use::read);
  postponed_.append() = {read.epoch(),  &read.site,
                         &read.pattern, static_cast<std::uint32_t>(read.first),
                         read.active,   static_cast<std::uint32_t>(read.size)};
  return true;
}

inline bool FilteredVariable::try_postpone(const WarpAccess& access, Use use, Repetition repetition) {
  constexpr std::size_t kMostPostponed = 1 << 15;
  WARPSAN_DCHECK(use != Use::write && (repetition.count == 1 || access.pattern.is_interned));
  filter_.keep_time(access.state);
  const Chunks chunks = chunks_between(access.begin, access.end);
  if ((chunks & (use == Use::read ? closed_to_reads_ : closed_to_updates_)) != 0 ||
      postponed_.size() >= kMostPostponed || !are_defined(access, chunks, repetition))
    return false;
  postponed_in_ |= chunks;
  note_use(chunks, use);
  add_to(postponed_, access, repetition);
  return true;
}

}  // namespace warpsan::detect
