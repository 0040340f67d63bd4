// Loading and storing for a whole warp, between memory and the rows of its operands. Nothing here checks anything.
//
// The general way is a loop over the lanes. On the processors measured, gather and scatter instructions are no quicker.
#pragma once

#include <cstring>
#include <utility>

#include "emu/core/instructions/address_patterns.h"
#include "emu/core/instructions/lane_vectors.h"
#include "emu/core/memory/pages.h"
#include "emu/support/bits.h"

namespace warpsan::emu {

// The addresses of one access by a warp.
struct WarpAddresses {
  std::byte* first;  // lane 0's
  const AddressPattern& pattern;
  LaneMask active;
  bool are_all_valid;  // those of the inactive lanes too

  [[nodiscard]] std::byte* of(unsigned lane_id) const {
    return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(first) + pattern.deltas[lane_id]);
  }
};

// One lane's part, of any size.
inline void load_lane(WarpOperands& operands, unsigned lane_id, const void* from, std::size_t size) {
  for (std::size_t done = 0; done < size; done += kWordBytes) {
    std::memcpy(&operands.rows[done / kWordBytes][lane_id], static_cast<const std::byte*>(from) + done,
                std::min(kWordBytes, size - done));
  }
}
inline void store_lane(const WarpOperands& operands, unsigned lane_id, void* to, std::size_t size) {
  for (std::size_t done = 0; done < size; done += kWordBytes) {
    std::memcpy(static_cast<std::byte*>(to) + done, &operands.rows[done / kWordBytes][lane_id],
                std::min(kWordBytes, size - done));
  }
}

namespace moves {

template <std::size_t kSize>
using Unit = std::conditional_t<kSize == 1, std::uint8_t, std::conditional_t<kSize == 2, std::uint16_t, std::uint32_t>>;

// Takes every second word of two vectors, from the first or the second on.
template <unsigned kFirst, std::size_t... kLanes>
[[gnu::always_inline]] inline Words alternate(const Words& low, const Words& high,
                                              std::index_sequence<kLanes...> /*all*/) {
  return __builtin_shufflevector(low, high, (2 * kLanes + kFirst)...);
}
// The reverse: the low or the high halves of two vectors, by turns.
template <unsigned kHalf, std::size_t... kLanes>
[[gnu::always_inline]] inline Words zip(const Words& even, const Words& odd, std::index_sequence<kLanes...> /*all*/) {
  return __builtin_shufflevector(even, odd, (kHalf * kWarpSize / 2 + kLanes / 2 + kLanes % 2 * kWarpSize)...);
}
inline constexpr std::make_index_sequence<kWarpSize> kEachLane;

// From the lanes' elements side by side to rows, and back. Each round takes alternate words apart.
template <std::size_t kWords>
[[gnu::always_inline]] inline void to_rows(const std::byte* elements, WarpOperands& operands) {
  std::array<Words, kWords> vectors;
  std::memcpy(vectors.data(), elements, sizeof vectors);
#pragma unroll
  for (std::size_t round = 1; round < kWords; round *= 2) {
    const std::array<Words, kWords> before = vectors;
#pragma unroll
    for (std::size_t i = 0; i < kWords / 2; ++i) {
      vectors[i] = alternate<0>(before[2 * i], before[2 * i + 1], kEachLane);
      vectors[kWords / 2 + i] = alternate<1>(before[2 * i], before[2 * i + 1], kEachLane);
    }
  }
#pragma unroll
  for (std::size_t i = 0; i < kWords; ++i) store_lanes(operands.rows[i], vectors[i]);
}

template <std::size_t kWords>
[[gnu::always_inline]] inline void from_rows(const WarpOperands& operands, std::byte* elements) {
  std::array<Words, kWords> vectors;
  std::memcpy(vectors.data(), operands.rows.data(), sizeof vectors);
#pragma unroll
  for (std::size_t round = 1; round < kWords; round *= 2) {
    const std::array<Words, kWords> before = vectors;
#pragma unroll
    for (std::size_t i = 0; i < kWords / 2; ++i) {
      vectors[2 * i] = zip<0>(before[i], before[kWords / 2 + i], kEachLane);
      vectors[2 * i + 1] = zip<1>(before[i], before[kWords / 2 + i], kEachLane);
    }
  }
#pragma unroll
  for (std::size_t i = 0; i < kWords; ++i) store_lanes(elements + i * sizeof(Words), vectors[i]);
}

// Calls visit(lane id) for the active lanes, and for the others too if `all` allows it, which saves the branches.
template <class Visit>
[[gnu::always_inline]] inline void for_lanes(LaneMask active, bool all, Visit visit) {
  constexpr int kFewLanes = 8;
  if (active == kAllLanes || (all && std::popcount(active) > kFewLanes)) {
#pragma clang loop vectorize(disable) unroll_count(8)
    for (unsigned lane_id = 0; lane_id < kWarpSize; ++lane_id) visit(lane_id);
  } else {
    for (const unsigned lane_id : SetBits(active)) visit(lane_id);
  }
}

// Loads all the words from the lowest address on, and permutes them. What lies beyond the highest must be readable.
template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline void load_from_window(const std::byte* lowest, const InternedPattern& pattern,
                                                    WarpOperands& operands) {
  const Words offsets = load_lanes(pattern.window_offsets);
  const bool needs_second_half = pattern.highest - pattern.lowest >= std::int64_t{sizeof(Row)};
#pragma unroll
  for (std::size_t done = 0; done < kSize; done += kWordBytes) {
    Words words = permute<kWidth>(load_lanes<std::uint32_t>(lowest + done), offsets / kWordBytes);
    if (needs_second_half) {
      const Words second =
          permute<kWidth>(load_lanes<std::uint32_t>(lowest + done + sizeof(Row)), offsets / kWordBytes);
      words = offsets >= sizeof(Row) ? second : words;
    }
    store_lanes(operands.rows[done / kWordBytes], kSize < kWordBytes ? words >> offsets % kWordBytes * 8 : words);
  }
}

// The lanes that are active in each word of a footprint's row.
[[gnu::always_inline]] inline LaneMask active_in(const Words& footprint_row, LaneMask active) {
  return lanes_where((Words(active) >> footprint_row % kWarpSize & 1) != 0) &
         lanes_where(footprint_row != Footprint::kNoLane);
}

// For words that lie close together, with AVX-512. It saves a loop whose length the processor cannot predict.
[[gnu::always_inline]] inline bool try_masked_stores(const WarpAddresses& to, const Row& values) {
  constexpr unsigned kWordShift = 2, kMostRows = 2;
  if (to.pattern.stride == kWordBytes) {
    x86::store_some_avx512(to.first, load_lanes(values), to.active);
    return true;
  }
  const InternedPattern* interned = as_interned(to.pattern);
  const Footprint* footprint = interned != nullptr ? &interned->footprint(kWordShift, kWordShift) : nullptr;
  if (footprint == nullptr || footprint->row_count == 0 || footprint->row_count > kMostRows) return false;
  for (unsigned row = 0; row < footprint->row_count; ++row) {
    const Words lanes = load_lanes(footprint->lanes[row]);
    x86::store_some_avx512(to.first + to.pattern.lowest + row * sizeof(Row),
                           permute<VectorWidth::avx512>(load_lanes(values), lanes), active_in(lanes, to.active));
  }
  return true;
}

}  // namespace moves

// `kSize` is a power of two. Returns the rows, which may be the memory itself.
template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline const std::uint32_t* load_for_warp(const WarpAddresses& from, WarpOperands& operands) {
  using Unit = moves::Unit<kSize>;
  constexpr std::size_t kWords = kSize / sizeof(Unit);
  const AddressPattern& pattern = from.pattern;
  if (from.are_all_valid && pattern.stride == kSize) {
    if constexpr (kSize == kWordBytes) return reinterpret_cast<const std::uint32_t*>(from.first);
    if constexpr (kSize > kWordBytes) {
      moves::to_rows<kWords>(from.first, operands);
    } else {
      store_lanes(operands.rows[0], convert_lanes<std::uint32_t>(load_lanes<Unit>(from.first)));
    }
    return operands.rows[0].data();
  }

  const InternedPattern* interned = from.are_all_valid ? as_interned(pattern) : nullptr;
  if (interned != nullptr && pattern.highest - pattern.lowest < InternedPattern::kWindowBytes &&
      pattern.delta_bits % sizeof(Unit) == 0) {
    const std::byte* lowest = from.first + pattern.lowest;
    if (reinterpret_cast<std::uintptr_t>(lowest) % kPageBytes <= kPageBytes - InternedPattern::kWindowBytes - kSize) {
      moves::load_from_window<kWidth, kSize>(lowest, *interned, operands);
      return operands.rows[0].data();
    }
  }

  if constexpr (kWords == 1) {
    moves::for_lanes(from.active, from.are_all_valid, [&](unsigned lane_id) __attribute__((always_inline)) {
      Unit value = 0;
      std::memcpy(&value, from.of(lane_id), kSize);
      operands.rows[0][lane_id] = value;
    });
  } else {
    // The last rows are free to gather the elements in.
    auto* elements = reinterpret_cast<std::byte*>(&operands.rows[operands.rows.size() - kWords]);
    moves::for_lanes(from.active, from.are_all_valid, [&](unsigned lane_id) __attribute__((always_inline)) {
      std::memcpy(elements + lane_id * kSize, from.of(lane_id), kSize);
    });
    moves::to_rows<kWords>(elements, operands);
  }
  return operands.rows[0].data();
}

template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline void store_for_warp(const WarpAddresses& to, WarpOperands& operands) {
  using Unit = moves::Unit<kSize>;
  constexpr std::size_t kWords = kSize / sizeof(Unit);
  const bool is_one_range = to.active == kAllLanes && to.pattern.stride == kSize;
  if constexpr (kWords == 1) {
    if (is_one_range) return store_lanes(to.first, convert_lanes<Unit>(load_lanes(operands.rows[0])));
    if (kWidth == VectorWidth::avx512 && kSize == kWordBytes && moves::try_masked_stores(to, operands.rows[0])) return;
    moves::for_lanes(to.active, false, [&](unsigned lane_id) __attribute__((always_inline)) {
      std::memcpy(to.of(lane_id), &operands.rows[0][lane_id], kSize);
    });
  } else {
    auto* elements = reinterpret_cast<std::byte*>(&operands.rows[operands.rows.size() - kWords]);
    moves::from_rows<kWords>(operands, is_one_range ? to.first : elements);
    if (is_one_range) return;
    moves::for_lanes(to.active, false, [&](unsigned lane_id) __attribute__((always_inline)) {
      std::memcpy(to.of(lane_id), elements + lane_id * kSize, kSize);
    });
  }
}

}  // namespace warpsan::emu
