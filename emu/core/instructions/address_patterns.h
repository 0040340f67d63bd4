// The patterns of a warp's addresses (emu/abi/warp.h).
//
// A kernel has few patterns that do not depend on its data, and repeats each millions of times. Those are interned, so
// that what is worked out about one is kept, and two are equal only if their addresses are.
#pragma once

#include "emu/abi/warp.h"

namespace warpsan::emu {

struct InternedPattern : AddressPattern {
  // Each lane's distance from the lowest address, if the pattern is no wider than a window.
  static constexpr std::int64_t kWindowBytes = 2 * sizeof(Row);
  alignas(64) Row window_offsets;
};

// Null unless it is interned.
inline const InternedPattern* as_interned(const AddressPattern& pattern) {
  return pattern.is_interned ? static_cast<const InternedPattern*>(&pattern) : nullptr;
}

// The pattern in which all lanes have one address.
inline constexpr InternedPattern kUniformPattern{{.is_interned = true}};

}  // namespace warpsan::emu
