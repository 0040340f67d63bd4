// What one memory instruction of a warp costs a GPU of compute capability 7.0 or later.
//
// Shared memory has 32 banks, and successive 4-byte words lie in successive banks. A *wavefront* takes one word from
// each bank, and gives it to any number of lanes. Accesses of 8 bytes are served a half of the warp at a time, and
// those of 16 a quarter at a time, so only lanes of one part can conflict. A read is served in parts of twice that size
// if its lanes share addresses in pairs.
//
// Global memory moves in aligned *sectors* of 32 bytes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "detectors/report/access_patterns.h"
#include "emu/abi/warp.h"

namespace warpsan::patterns {

constexpr unsigned kBanks = 32, kBankBytes = 4, kSectorBytes = 32;
constexpr unsigned kWidestAccess = 16;

struct Request {
  bool is_shared = false, reads = false;
  emu::LaneMask lanes = 0;
  emu::PerLane<std::uintptr_t> addresses{};
  emu::PerLane<std::uint8_t> widths{};

  [[nodiscard]] unsigned widest() const;
  // The distance between the addresses of most neighbouring lanes, if most agree.
  [[nodiscard]] std::optional<std::ptrdiff_t> stride() const;
};

report::AccessCost cost_of(const Request& request);

}  // namespace warpsan::patterns
