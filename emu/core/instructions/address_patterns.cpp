#include "emu/core/instructions/address_patterns.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>

#include "emu/abi/entry_points.h"
#include "emu/core/vectors/lane_vectors.h"

namespace warpsan::emu {
namespace {

using Deltas = LaneVector<std::int64_t>;

// Open addressing, with no removal. A pattern that finds no room is worked out afresh at each use.
constexpr unsigned kPatternTableBits = 14;
constexpr unsigned kMostProbes = 4;
constinit std::array<std::atomic<const InternedPattern*>, (1U << kPatternTableBits) + kMostProbes> pattern_table{};

// Rows of a block, and swizzles, change a pattern at powers of two.
[[gnu::always_inline]] inline std::size_t first_slot_of(const PerLane<std::int64_t>& deltas) {
  const auto at = [&](unsigned lane, unsigned shift) { return static_cast<std::uint64_t>(deltas[lane]) << shift; };
  const std::uint64_t sample = at(1, 0) + at(2, 7) + at(4, 14) + at(8, 21) + at(16, 28) + at(21, 35) + at(31, 42);
  return sample * 0x9e3779b97f4a7c15 >> (64 - kPatternTableBits);
}

[[gnu::always_inline]] inline void describe(AddressPattern& pattern) {
  const Deltas deltas = load_lanes(pattern.deltas);
  pattern.lowest = __builtin_reduce_min(deltas);
  pattern.highest = __builtin_reduce_max(deltas);
  pattern.delta_bits = __builtin_reduce_or(deltas);
  const std::int64_t step = pattern.deltas[1];
  const bool is_affine =
      static_cast<std::int16_t>(step) == step &&
      !has_any(deltas - convert_lanes<std::int64_t>(convert_lanes<int>(kLaneIds) * static_cast<int>(step)));
  pattern.stride = is_affine ? static_cast<std::int32_t>(step) : AddressPattern::kNoStride;
  pattern.is_interned = false;
}

// Returns `pattern` itself if another worker has taken the slot.
[[gnu::noinline]] const AddressPattern* intern(const AddressPattern& pattern, std::size_t slot) {
  auto interned = std::make_unique<InternedPattern>();
  static_cast<AddressPattern&>(*interned) = pattern;
  interned->is_interned = true;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    interned->window_offsets[lane] = static_cast<std::uint64_t>(pattern.deltas[lane]) - pattern.lowest;
  const auto step = static_cast<std::int16_t>(pattern.deltas[1]);
  interned->segment_stride = step;
  for (unsigned lane = 1; lane < kWarpSize; ++lane) {
    if (static_cast<std::uint64_t>(pattern.deltas[lane]) - pattern.deltas[lane - 1] != static_cast<std::uint64_t>(step))
      interned->segment_lanes = std::min(interned->segment_lanes, lane & -lane);
  }
  const InternedPattern* none = nullptr;
  return pattern_table[slot].compare_exchange_strong(none, interned.get()) ? interned.release() : &pattern;
}

[[gnu::always_inline]] inline bool has_deltas(const AddressPattern& pattern, const Deltas& deltas) {
  return __builtin_reduce_or(load_lanes(pattern.deltas) ^ deltas) == 0;
}

[[gnu::always_inline]] inline const AddressPattern* find_pattern(AddressPattern* pattern, const AddressPattern** last,
                                                                 bool repeats) {
  const Deltas deltas = load_lanes(pattern->deltas);
  if (has_deltas(**last, deltas)) return *last;
  if (!repeats) {
    // Data may give addresses with a short stride too, such as those of a row whose start was looked up.
    describe(*pattern);
    if (pattern->stride < 0 || pattern->stride > static_cast<int>(kLongestWarpAccess)) return pattern;
  }
  const std::size_t first = first_slot_of(pattern->deltas);
  std::size_t slot = first;
  for (; slot != first + kMostProbes; ++slot) {
    const InternedPattern* known = pattern_table[slot].load(std::memory_order_acquire);
    if (known == nullptr) break;
    if (has_deltas(*known, deltas)) return *last = known;
  }
  describe(*pattern);
  return slot != first + kMostProbes ? intern(*pattern, slot) : pattern;
}

}  // namespace

const Footprint& InternedPattern::make_footprint(unsigned size_shift, unsigned unit_shift) const {
  static constexpr Footprint kNone{};
  const unsigned units_of_lane = 1U << (size_shift - unit_shift);
  const std::uint64_t last_unit = (static_cast<std::uint64_t>(highest) - lowest) >> unit_shift;
  bool is_usable =
      last_unit <= Footprint::kMostRows * kWarpSize - units_of_lane && delta_bits % (1U << unit_shift) == 0;
  auto made = std::make_unique<Footprint>();
  for (Row& row : made->lanes) row.fill(Footprint::kNoLane);
  for (unsigned i = 0; is_usable && i < kWarpSize * units_of_lane; ++i) {
    const unsigned lane = i / units_of_lane, unit = (window_offsets[lane] >> unit_shift) + i % units_of_lane;
    is_usable = std::exchange(made->lanes[unit / kWarpSize][unit % kWarpSize], lane) == Footprint::kNoLane;
    made->lane_bits[unit / kWarpSize][unit % kWarpSize] = LaneMask{1} << lane;
    made->row_count = std::max(made->row_count, unit / kWarpSize + 1);
  }
  const Footprint* known = nullptr;
  if (!footprints[size_shift][unit_shift].compare_exchange_strong(known, is_usable ? made.get() : &kNone))
    return *known;
  return is_usable ? *made.release() : kNone;
}

const AddressPattern* __warpsan_warp_pattern(AddressPattern* pattern, const AddressPattern** last, bool repeats) {
  return vector_code<find_pattern>(pattern, last, repeats);
}

}  // namespace warpsan::emu
