// Loading and storing for a whole warp, between memory and the rows of its operands. Nothing here checks anything.
//
// The general way is a loop over the lanes. On the processors measured, gather and scatter instructions are no quicker.
#pragma once

#include <cstring>
#include <utility>

#include "emu/core/instructions/address_patterns.h"
#include "emu/core/memory/pages.h"
#include "emu/core/vectors/lane_vectors.h"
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
[[gnu::always_inline]] inline void to_rows(const std::byte* elements, Row* rows) {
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
  for (std::size_t i = 0; i < kWords; ++i) store_lanes(rows[i], vectors[i]);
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

// Loads for a pattern whose lanes all lie within a *window* of two rows: it loads the whole window, and permutes it.
template <VectorWidth kWidth, std::size_t kSize>
class WindowLoader {
 public:
  // Null unless it can load for the pattern.
  [[gnu::always_inline]] static const InternedPattern* suited(const AddressPattern& pattern) {
    const bool fits = pattern.highest - pattern.lowest < InternedPattern::kWindowBytes &&
                      pattern.delta_bits % sizeof(Unit<kSize>) == 0;
    return fits ? as_interned(pattern) : nullptr;
  }
  // The window reaches beyond the highest address, and so must not run into a page that the lanes leave alone.
  [[gnu::always_inline]] static bool can_load(const std::byte* lowest, const AddressPattern& pattern) {
    const auto begin = reinterpret_cast<std::uintptr_t>(lowest);
    const std::uintptr_t last_read = begin + (pattern.highest - pattern.lowest) + kSize - 1;
    return (begin + InternedPattern::kWindowBytes + kSize) / kPageBytes == last_read / kPageBytes;
  }

  [[gnu::always_inline]] explicit WindowLoader(const InternedPattern& pattern)
      : offsets_(load_lanes(pattern.window_offsets)),
        needs_second_half_(pattern.highest - pattern.lowest >= std::int64_t{sizeof(Row)}) {}

  [[gnu::always_inline]] void load(const std::byte* lowest, Row* rows) const {
#pragma unroll
    for (std::size_t done = 0; done < kSize; done += kWordBytes) {
      Words words = permute<kWidth>(load_lanes<std::uint32_t>(lowest + done), offsets_ / kWordBytes);
      if (needs_second_half_) {
        const Words second =
            permute<kWidth>(load_lanes<std::uint32_t>(lowest + done + sizeof(Row)), offsets_ / kWordBytes);
        words = offsets_ >= sizeof(Row) ? second : words;
      }
      store_lanes(rows[done / kWordBytes], kSize < kWordBytes ? words >> offsets_ % kWordBytes * 8 : words);
    }
  }

 private:
  const Words offsets_;
  const bool needs_second_half_;
};

// For a pattern in which each lane's element follows the one before.
template <std::size_t kSize>
[[gnu::always_inline]] inline void load_consecutive(const std::byte* first, Row* rows) {
  if constexpr (kSize > kWordBytes) {
    to_rows<kSize / kWordBytes>(first, rows);
  } else {
    store_lanes(rows[0], convert_lanes<std::uint32_t>(load_lanes<Unit<kSize>>(first)));
  }
}

// Whether each half of the warp has words with that stride, as in a block that is 16 threads wide.
template <std::size_t kSize>
[[gnu::always_inline]] inline bool has_halves(const AddressPattern& pattern, std::int32_t stride) {
  const InternedPattern* interned = kSize == kWordBytes ? as_interned(pattern) : nullptr;
  return interned != nullptr && interned->segment_lanes >= kWarpSize / 2 && interned->segment_stride == stride;
}

using Half = std::uint32_t __attribute__((ext_vector_type(kWarpSize / 2)));

// For such a pattern, whose stride is 0 or a word.
template <bool kRepeatsWord>
[[gnu::always_inline]] inline void load_halves(const std::byte* low, const std::byte* high, Row& row) {
  for (const unsigned lane_id : {0U, kWarpSize / 2}) {
    std::conditional_t<kRepeatsWord, std::uint32_t, Half> loaded;
    std::memcpy(&loaded, lane_id == 0 ? low : high, sizeof loaded);
    const Half words = loaded;
    std::memcpy(&row[lane_id], &words, sizeof words);
  }
}

template <std::size_t kSize>
[[gnu::always_inline]] inline void load_lane_by_lane(const WarpAddresses& from, Row* rows, WarpOperands& operands) {
  constexpr std::size_t kWords = kSize / sizeof(Unit<kSize>);
  if constexpr (kWords == 1) {
    for_lanes(from.active, from.are_all_valid, [&](unsigned lane_id) __attribute__((always_inline)) {
      Unit<kSize> value = 0;
      std::memcpy(&value, from.of(lane_id), kSize);
      rows[0][lane_id] = value;
    });
  } else {
    // The operands' last rows are free to gather the elements in.
    auto* elements = reinterpret_cast<std::byte*>(&operands.rows[operands.rows.size() - kWords]);
    for_lanes(from.active, from.are_all_valid, [&](unsigned lane_id) __attribute__((always_inline)) {
      std::memcpy(elements + lane_id * kSize, from.of(lane_id), kSize);
    });
    to_rows<kWords>(elements, rows);
  }
}

// The units in one of a footprint's rows that active lanes access.
[[gnu::always_inline]] inline LaneMask active_in(const Footprint& footprint, unsigned row, LaneMask active) {
  return lanes_where((load_lanes(footprint.lane_bits[row]) & active) != 0);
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
                           permute<VectorWidth::avx512>(load_lanes(values), lanes),
                           active_in(*footprint, row, to.active));
  }
  return true;
}

}  // namespace moves

// Loads `count` times into consecutive rows, with all addresses moving by `step`. `kSize` is a power of two.
template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline void load_run(WarpAddresses from, std::int64_t step, unsigned count, Row* rows,
                                            WarpOperands& operands) {
  using Window = moves::WindowLoader<kWidth, kSize>;
  const AddressPattern& pattern = from.pattern;
  const auto repeat = [&](auto load) __attribute__((always_inline)) {
    for (unsigned left = count; left != 0; --left, from.first += step, rows += kSize / sizeof(moves::Unit<kSize>))
      load();
  };
  const auto load_lanes_in_turn = [&]() __attribute__((always_inline)) {
    moves::load_lane_by_lane<kSize>(from, rows, operands);
  };
  if (!from.are_all_valid) return repeat(load_lanes_in_turn);
  if (pattern.stride == kSize)
    return repeat([&]() __attribute__((always_inline)) { moves::load_consecutive<kSize>(from.first, rows); });
  const std::int64_t to_high = pattern.deltas[kWarpSize / 2];
  if (moves::has_halves<kSize>(pattern, kWordBytes))
    return repeat(
        [&]() __attribute__((always_inline)) { moves::load_halves<false>(from.first, from.first + to_high, *rows); });
  if (moves::has_halves<kSize>(pattern, 0))
    return repeat(
        [&]() __attribute__((always_inline)) { moves::load_halves<true>(from.first, from.first + to_high, *rows); });
  const InternedPattern* windowed = Window::suited(pattern);
  if (windowed == nullptr) return repeat(load_lanes_in_turn);
  const Window window(*windowed);
  repeat([&]() __attribute__((always_inline)) {
    const std::byte* lowest = from.first + pattern.lowest;
    Window::can_load(lowest, pattern) ? window.load(lowest, rows) : load_lanes_in_turn();
  });
}

// Returns the rows, which may be the memory itself.
template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline const std::uint32_t* load_for_warp(const WarpAddresses& from, WarpOperands& operands) {
  if (kSize == kWordBytes && from.are_all_valid && from.pattern.stride == kSize)
    return reinterpret_cast<const std::uint32_t*>(from.first);
  load_run<kWidth, kSize>(from, 0, 1, operands.rows.data(), operands);
  return operands.rows[0].data();
}

template <VectorWidth kWidth, std::size_t kSize>
[[gnu::always_inline]] inline void store_for_warp(const WarpAddresses& to, WarpOperands& operands) {
  using Unit = moves::Unit<kSize>;
  constexpr std::size_t kWords = kSize / sizeof(Unit);
  const bool is_one_range = to.active == kAllLanes && to.pattern.stride == kSize;
  if constexpr (kWords == 1) {
    if (is_one_range) return store_lanes(to.first, convert_lanes<Unit>(load_lanes(operands.rows[0])));
    if (to.active == kAllLanes && moves::has_halves<kSize>(to.pattern, kWordBytes)) {
      for (const unsigned lane_id : {0U, kWarpSize / 2})
        std::memcpy(to.of(lane_id), &operands.rows[0][lane_id], sizeof(Row) / 2);
      return;
    }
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
