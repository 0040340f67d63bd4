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

// It is equal to no other, since lane 0's delta is always 0.
inline constexpr AddressPattern kImpossiblePattern{.deltas = {1}};

// The reads that one instruction makes in consecutive iterations of a loop, with all lanes' addresses moving by one
// step. Generated code asks for such a *run*, and the runtime answers with the rows of its first read.
struct ReadRun {
  static constexpr unsigned kSlots = 8;  // for the runs of one loop
  static constexpr unsigned kRows = 32;  // in each
  static constexpr std::size_t kLongestRead = 16;

  // Asked: between the addresses of two iterations. Answered: between their rows.
  std::int64_t step;
  // Asked: the reads that all the active lanes are sure to make. Answered: those that have been made, of which all but
  // the first are defined; or 0 if only the first has, and there is no use in asking again.
  std::uint32_t count;
  std::uint8_t slot;
  bool loop_writes;  // to memory other than locals
};

// Varying operands go to the runtime, and results come back, through here. They are only valid around one call.
struct alignas(64) WarpOperands {
  // The rows that a warp primitive and an atomic use. A 64-bit value has two, the low word first.
  enum Index : std::uint8_t { kValue = 0, kExpected = 2, kMembers = 2, kSelector = 3, kWidth = 4 };

  static constexpr unsigned kLastPatterns = 256;

  std::array<Row, kLongestWarpAccess / kWordBytes> rows{};
  PerLane<Origin> origins{};
  PerLane<Object*> objects{};
  PerLane<std::uintptr_t> addresses{};
  ReadRun run{};

  // These last longer. Each place in a kernel that makes a pattern has the interned one that it had last, or any other.
  std::array<const AddressPattern*, kLastPatterns> last_patterns{};
  alignas(64) std::array<std::array<Row, ReadRun::kRows>, ReadRun::kSlots> rows_of_runs;
};

// The operands and results of a warp's wgmma.
struct alignas(64) MatrixRegisters {
  std::array<Row, kMatrixRegisters> values;
  std::array<PerLane<Origin>, kMatrixRegisters> origins;
};

// What a warp has read. An access of one or two bytes is widened to a word.
struct WarpData {
  const std::uint32_t* rows;
  const Origin* origins;
};

// `save` is null if the running fiber goes on.
struct FiberSwitch {
  Context* save;
  Context next;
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
  LaneMask group = 0;              // after a pause, the lanes that go on together
};

}  // namespace warpsan::emu
