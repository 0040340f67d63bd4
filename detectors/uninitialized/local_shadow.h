// The shadow of a local that stays in memory (emu/abi/origin.h). A *place* in it is the address of one of the local's
// bytes plus the distance to its shadow. Each aligned 4 places share an Origin, whose low 4 bits say which of them are
// undefined.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "emu/abi/origin.h"
#include "emu/abi/warp.h"

namespace warpsan::detect {

constexpr emu::Origin kFourBytes = 0xf;

[[gnu::always_inline]] inline std::size_t position_in_word(const std::byte* place) {
  return reinterpret_cast<std::uintptr_t>(place) % 4;
}

[[gnu::always_inline]] inline emu::Origin& word_of(std::byte* place) {
  return *reinterpret_cast<emu::Origin*>(__builtin_align_down(place, 4));
}

// All of its bytes are named, or it is 0.
inline emu::Origin origin_of_local_byte(std::byte* place) {
  const emu::Origin word = word_of(place);
  return (word >> position_in_word(place) & 1) != 0 ? word | emu::kAllBytes : 0;
}

// Makes `count` bytes of one word defined if the origin is 0, and otherwise undefined.
[[gnu::always_inline]] inline void set_local_bytes(std::byte* place, std::size_t count, emu::Origin origin) {
  emu::Origin& word = word_of(place);
  const emu::Origin bytes = ((1U << count) - 1) << position_in_word(place);
  const emu::Origin others = word & kFourBytes & ~bytes;
  const emu::Origin kept = others != 0 ? word & ~emu::kAllBytes : 0;
  const emu::Origin added = origin & ~emu::kAllBytes;
  word = origin != 0 ? std::max(kept, added) | others | bytes : kept | others;
}

// The real address of a place, which may be in one of the lane's interleaved locals (emu/abi/warp.h).
inline std::byte* real_place(const emu::Lane& lane, std::byte* place) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(place) - emu::kInterleavedLocals;
  if (offset >= emu::kInterleavedLocals) return place;
  return reinterpret_cast<std::byte*>(lane.interleaved_locals + offset / 4 * emu::kWarpSize) + offset % 4;
}

// As set_local_bytes(), for any number of bytes at a place that need not be real.
inline void fill_local_shadow(const emu::Lane& lane, std::byte* place, std::size_t size, emu::Origin origin) {
  const std::size_t head = std::min(size, (4 - position_in_word(place)) % 4);
  const std::size_t words = (size - head) / 4, tail = (size - head) % 4;
  if (head != 0) set_local_bytes(real_place(lane, place), head, origin);
  const std::size_t step = real_place(lane, place) == place ? 1 : emu::kWarpSize;
  emu::Origin* first = &word_of(real_place(lane, place + head));
  for (std::size_t i = 0; i < words; ++i) first[i * step] = origin != 0 ? origin | emu::kAllBytes : 0;
  if (tail != 0) set_local_bytes(real_place(lane, place + size - tail), tail, origin);
}

}  // namespace warpsan::detect
