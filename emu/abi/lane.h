// One CUDA thread, and what generated code knows of its block.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emu/abi/origin.h"
#include "emu/abi/records.h"

namespace warpsan::emu {

class Block;
struct MatrixRegisters;

constexpr unsigned kWarpSize = 32;

// A suspended fiber.
using Context = void*;

enum class LaneState : std::uint8_t {
  running,  // or ready to, or not yet started
  exited,
  block_barrier,
  counted_barrier,
  grid_barrier,
  warp_primitive,
  converging,  // lets the rest of its warp catch up
  computing,   // has yielded in a long loop
  polling,     // has yielded in a loop that may be waiting
  stuck,       // has yielded in a loop that only another thread can end
};

struct alignas(64) Lane {
  union {
    Context context = nullptr;  // on a fiber
    const void* resume_point;   // in a work-item loop
  };
  Block* block = nullptr;
  std::byte* stack = nullptr;    // its frame; or the lowest address of its fiber's stack, while it has one
  std::uint64_t epoch_bits = 0;  // the lane's share of each epoch: its rank, or its role and position in a Thrust call
  std::uint32_t recursion_bytes = 0;     // the locals of the recursive calls that it is in, as a GPU would hold them
  std::array<std::uint32_t, 3> index{};  // threadIdx
  const Site* site = nullptr;            // where it waits
  std::uint16_t rank = 0;                // in the block
  LaneState state = LaneState::running;  // stale once the lane is ready again
  WarpOp warp_op = WarpOp::sync;
  std::uint32_t mask = 0;

  void* detector_state = nullptr;  // the race detector's, for the lane's block

  // The operands and result of the warp primitive or voting barrier that it waits in.
  std::uint64_t value = 0, result = 0;
  Origin value_origin = 0, result_origin = 0;
  std::uint32_t selector = 0, width = 0;
  std::uint64_t polled = 0,
                polled_before = 0;  // digests of what this iteration of a polling loop and the last one read

  Object* locals = nullptr;  // a list of those whose addresses the compiler could not follow, innermost first
  std::uint32_t* interleaved_locals = nullptr;  // its element of their first row; see warp.h
  MatrixRegisters* matrix_registers = nullptr;  // its warp's, if its kernel can use any
  std::uint64_t synchronisations_seen = 0;      // its cluster's count of them when its last wait failed, or 0
  std::array<std::byte, 40> padding{};

  [[nodiscard]] unsigned warp() const { return rank / kWarpSize; }
  [[nodiscard]] unsigned lane_id() const { return rank % kWarpSize; }
};

// blockDim, blockIdx and gridDim.
using Geometry = std::array<std::uint32_t, 9>;

// Any further words are taken to be defined.
constexpr unsigned kPassedOrigins = 128;

// The start of a Block, which generated code and debug information read.
struct BlockHeader {
  Geometry geometry{};
  Object** shared_objects = nullptr;  // by Variable::shared_index
  // The origins of a call's arguments or of its result, a word at a time. No other lane runs while they are here.
  std::array<Origin, kPassedOrigins> passed_origins{};
};

static_assert(sizeof(Lane) / 64 % 2 == 1,
              "an odd number of cache lines spreads the lanes' hot first lines over all cache sets");

}  // namespace warpsan::emu

// The lane that this thread is running, or null. In a work-item loop it may be any lane of the block.
extern "C" __thread warpsan::emu::Lane* __warpsan_current_lane __attribute__((tls_model("initial-exec")));
