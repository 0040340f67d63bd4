// A random CUDA program as data. compare.cu runs it under warpsan, and the reference detector judges the same run.
#pragma once

#include <warpsan/operations.h>

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace reference {

using warpsan::Order;
using warpsan::Scope;

// Global and shared memory each hold data, then words that only atomics touch, then counters that give tickets.
constexpr unsigned kDataBytes = 512;
constexpr unsigned kFlags = 2;
constexpr unsigned kFirstFlag = kDataBytes;
constexpr unsigned kCounter = kFirstFlag + 4 * kFlags;
constexpr unsigned kMemoryBytes = kCounter + 8;

// The default stream, a blocking one, and two that are not.
constexpr unsigned kStreams = 4;
constexpr unsigned kEvents = 2;
constexpr unsigned kEveryone = ~0U;

enum class Op : std::uint8_t {
  read,
  write,
  volatile_read,
  volatile_write,
  atomic_load,
  atomic_store,
  atomic_add,
  ticket,  // an atomic addition whose result is used
  fence,
  sync_block,
  sync_warp,
  sync_grid,
  converge,  // changes the schedule, and orders nothing
  exit,
};

struct Instruction {
  Op op = Op::read;
  // Who runs it: these blocks and threads, or for sync_warp the lanes of `mask` in their warps.
  unsigned block = kEveryone;
  unsigned first_thread = 0, last_thread = kEveryone;
  unsigned mask = 0;

  bool shared = false;
  unsigned offset = 0, stride = 0, size = 4;
  Scope scope = Scope::device;
  Order order = Order::relaxed;

  [[nodiscard]] constexpr bool is_run_by(unsigned in_block, unsigned thread) const {
    if (block != kEveryone && block != in_block) return false;
    if (op != Op::sync_warp) return first_thread <= thread && thread <= last_thread;
    return first_thread / 32 <= thread / 32 && thread / 32 <= last_thread / 32 && (mask >> thread % 32 & 1) != 0;
  }
  [[nodiscard]] constexpr unsigned offset_for(unsigned thread) const {
    return stride == 0 ? offset : (offset + stride * thread) % kDataBytes;
  }
};

// A thread has just finished an instruction.
struct Event {
  unsigned block, thread, instruction;
};

struct Step {
  enum class Kind : std::uint8_t { launch, fill, copy, record, wait, synchronize, host_read, host_write };

  Kind kind = Kind::launch;
  unsigned stream = 0, event = 0;
  unsigned offset = 0, source = 0, size = 0;
  unsigned blocks = 0, threads = 0;
  std::vector<Instruction> code;
  std::vector<Event> events;  // filled in by the run, in the order that they happened
};

using Program = std::vector<Step>;

// With `order_matters`, the verdict may depend on which atomic ran first, and only one worker can log that truly.
Program generate(std::uint64_t seed, bool order_matters);
std::string describe(const Program& program);

// Bytes, as (kGlobal, offset) or (the step of the launch whose shared memory it is, offset).
constexpr unsigned kGlobal = ~0U;
using Locations = std::set<std::pair<unsigned, unsigned>>;

Locations racing_locations(const Program& program);

}  // namespace reference
