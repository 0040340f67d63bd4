// Where an undefined value came from, and which of its bytes are undefined.
#pragma once

#include <cstdint>

#include "emu/abi/records.h"

namespace warpsan::emu {

// 0 for a defined value. Otherwise the low 8 bits have one set for each undefined byte, the next 17 hold the id of the
// site that made the value, and flags follow. A value that is computed from two others takes the greater origin.
using Origin = std::uint32_t;

constexpr Origin kAllBytes = 0xff;
constexpr unsigned kOriginSiteShift = 8;
// The bytes are those of a local that was never set, and nothing has read them yet. The site is its LocalDeclaration.
constexpr Origin kUnread = Site::kIdLimit << kOriginSiteShift;
// They were read from shared memory, where a scalar store had put an unset local.
constexpr Origin kStaged = kUnread << 1;
// They have not just been copied.
constexpr Origin kComputed = kStaged << 1;
// They come from global or shared memory, or from a shuffle, and not from a local.
constexpr Origin kFromOutside = kComputed << 1;

constexpr Origin origin_of(std::uint32_t site_id, Origin flags_and_bytes) {
  return site_id << kOriginSiteShift | flags_and_bytes;
}
constexpr std::uint32_t site_id_in(Origin origin) { return (origin >> kOriginSiteShift) % Site::kIdLimit; }

// A local that stays in memory is followed by its *shadow*: an Origin for each 4 of its bytes. This is how far each
// byte lies from its place there.
constexpr std::uint64_t distance_to_shadow(std::uint64_t local_bytes) { return (local_bytes + 3) / 4 * 4; }

// Whether an access starts in a local, and ends before its shadow. Libraries read a byte or a half as a whole word, and
// mask off the rest. That is out of bounds, but such a read is still made, so that their results stay right.
constexpr bool ends_in_last_word(std::uint64_t offset, std::uint64_t size, std::uint64_t local_bytes) {
  return offset < local_bytes && size <= distance_to_shadow(local_bytes) - offset;
}

}  // namespace warpsan::emu
