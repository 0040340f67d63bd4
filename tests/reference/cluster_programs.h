// Random programs for cluster_interpreter.cu: launches in clusters, with mbarriers, bulk copies and matrix products.
#pragma once

#include "tests/reference/program.h"

namespace reference::clusters {

// Global and shared memory each hold data, and then words that only atomics touch.
constexpr unsigned kDataBytes = 512;
constexpr unsigned kFlags = 2;
constexpr unsigned kMemoryBytes = kDataBytes + 16;

constexpr unsigned kMbarriers = 8;
constexpr unsigned kArrivalsPerPhase = 1000;
constexpr unsigned kOperandBytes = 128;  // of a product's B

constexpr unsigned offset_for(const Instruction& access, unsigned thread) {
  return access.stride == 0 ? access.offset : (access.offset + access.stride * thread) % kDataBytes;
}

// With `order_matters`, the verdict may depend on which atomic ran first, and only one worker can log that truly.
Program generate(std::uint64_t seed, bool order_matters);

}  // namespace reference::clusters
