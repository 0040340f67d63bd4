// What a kernel's *warp form* shares with the runtime. That form runs a warp's 32 lanes at once, as vector code.
//
// A value in it is either *uniform*, the same for every lane, or *varying*, a vector with an element for each. A mask
// says which lanes are *active*, that is, which have taken the branches that lead to the instruction. What the other
// lanes hold in a vector means nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emu/abi/lane.h"

namespace warpsan::emu {

// Bit i stands for lane i of one warp.
using LaneMask = std::uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};

template <class T>
using PerLane = std::array<T, kWarpSize>;

// Memory is *interleaved* when it holds word 0 of every lane, then word 1 of every lane, and so on, as a GPU's local
// memory does. The lanes' copies of one word are a *row*, which loads as a vector.
using Row = PerLane<std::uint32_t>;
constexpr std::size_t kWordBytes = sizeof(std::uint32_t);

// The longest access that a warp makes in one call. Its lanes make a longer one in turn.
constexpr std::size_t kLongestWarpAccess = 256;

// Varying operands go to the runtime, and results come back, through here. They are only valid around one call.
struct alignas(64) WarpOperands {
  // The rows that a warp primitive and an atomic use. A 64-bit value has two, the low word first.
  enum Index : std::uint8_t { kValue = 0, kExpected = 2, kMembers = 2, kSelector = 3, kWidth = 4 };

  std::array<Row, kLongestWarpAccess / kWordBytes> rows;
  PerLane<Origin> origins;
  PerLane<Object*> objects;
  PerLane<std::uintptr_t> addresses;
};

// What a warp has read. An access of one or two bytes is widened to a word.
struct WarpData {
  const std::uint32_t* rows;
  const Origin* origins;
};

// How the addresses of a warp's access lie in relation to lane 0's. It covers inactive lanes too, so that it can be
// worked out once for a whole loop. Generated code fills in the first field, and the runtime the rest.
struct alignas(64) AddressPattern {
  PerLane<std::int64_t> deltas;
  std::int64_t lowest, highest;
  std::uint64_t delta_bits;  // all the deltas joined by `or`, which tells how they are aligned
  static constexpr std::int32_t kNoStride = INT32_MIN;
  std::int32_t stride;  // if each lane's address is the same short way from the one before
  bool is_interned;     // it lasts for ever, and is the only one with these deltas
};

// A local whose address never leaves its kernel is interleaved. A pointer to one is this number plus the offset that
// the byte has within one lane's locals. It is the same for all lanes, and is no valid address.
constexpr std::uintptr_t kInterleavedLocals = std::uintptr_t{1} << 56;
// The first of those bytes take the accesses that a check has rejected.
constexpr std::uintptr_t kSpareInterleavedLocal = kInterleavedLocals;
// A longer copy, or one of a varying length, gets the length 0 instead.
constexpr std::size_t kLongestRejectedAccess = 4095;

// The part of a warp that generated code reads.
struct alignas(64) WarpHeader {
  std::array<PerLane<std::uint32_t>, 3> thread_index{};
  Lane* lanes = nullptr;  // its first
  Row* interleaved_locals = nullptr;
  WarpOperands* operands = nullptr;
  void* detector_state = nullptr;  // as in Lane
  std::uint32_t index = 0;         // in the block
};

}  // namespace warpsan::emu
