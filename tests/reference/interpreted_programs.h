// Random programs for interpreter.cu, whose kernels are lists of instructions.
#pragma once

#include "tests/reference/program.h"

namespace reference::interpreted {

// Global and shared memory each hold data, then words that only atomics touch, then two counters that give tickets.
constexpr unsigned kDataBytes = 512;
constexpr unsigned kFlags = 2;
constexpr unsigned kFirstFlag = kDataBytes;
constexpr unsigned kCounter = kFirstFlag + 4 * kFlags;
constexpr unsigned kMemoryBytes = kCounter + 8;

constexpr unsigned offset_for(unsigned first, unsigned stride, unsigned thread) {
  if (first >= kCounter) return kCounter + (first - kCounter + stride * thread) % (kMemoryBytes - kCounter);
  return stride == 0 ? first : (first + stride * thread) % kDataBytes;
}

// With `order_matters`, the verdict may depend on which atomic ran first, and only one worker can log that truly.
Program generate(std::uint64_t seed, bool order_matters);

}  // namespace reference::interpreted
