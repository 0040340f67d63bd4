// What each atomic operation computes.
#pragma once

#include <warpsan/operations.h>

#include <bit>
#include <cstdint>

namespace warpsan::emu {

inline std::uint32_t add_floats(std::uint32_t a, std::uint32_t b) {
  return std::bit_cast<std::uint32_t>(std::bit_cast<float>(a) + std::bit_cast<float>(b));
}

// Atomically, unless only one worker can reach the address. Returns the old value.
std::uint64_t perform_atomic(void* address, unsigned size, AtomicOp op, std::uint64_t value, std::uint64_t expected,
                             bool one_worker = false);

}  // namespace warpsan::emu
