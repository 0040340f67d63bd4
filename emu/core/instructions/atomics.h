// Executing atomic operations.
#pragma once

#include <warpsan/operations.h>

#include <bit>
#include <cstdint>

namespace warpsan::emu {

// The operands of an atomic of 16 bytes, and its result.
struct WideOperands {
  unsigned __int128 value, expected, old = 0;
};

// An atomic load, store or read-modify-write. A volatile access of up to 8 bytes is a relaxed one.
struct Atomic {
  void* address;
  std::uint64_t value = 0, expected = 0;
  unsigned size;  // 1, 2, 4, 8 or 16
  AtomicOp op;
  Order order = Order::relaxed;
  WideOperands* wide = nullptr;  // for 16 bytes, in place of `value` and `expected`

  [[nodiscard]] bool is_aligned() const { return (reinterpret_cast<std::uintptr_t>(address) & (size - 1)) == 0; }
  // Returns the old value. `space` is that of the address: shared memory has one worker, and needs no locked
  // instruction.
  [[nodiscard]] std::uint64_t execute(Space space) const;
  // Whether it stored anything, given what that returned.
  [[nodiscard]] bool has_written(std::uint64_t old) const {
    if (op != AtomicOp::compare_exchange) return op != AtomicOp::load;
    return wide != nullptr ? wide->old == wide->expected : old == expected;
  }
};

struct WarpAddresses;
struct WarpOperands;
// These execute a read-modify-write for each active lane of a warp, in turn. The old values take the operands' place.
void update_shared_memory(const WarpAddresses& addresses, unsigned size, AtomicOp op, WarpOperands& operands);
// If the lanes all update one word, no other worker's update comes between theirs.
void update_global_memory(const WarpAddresses& addresses, unsigned size, AtomicOp op, WarpOperands& operands);

inline std::uint32_t add_floats(std::uint32_t a, std::uint32_t b) {
  return std::bit_cast<std::uint32_t>(std::bit_cast<float>(a) + std::bit_cast<float>(b));
}

// The two commonest atomics, in forms that can be inlined into kernels. Both are relaxed additions to a 4-byte word.

[[gnu::always_inline]] inline void add_in_shared_memory(void* address, AtomicOp op, std::uint32_t value) {
  auto* word = static_cast<std::uint32_t*>(address);
  *word = op == AtomicOp::add_float ? add_floats(*word, value) : *word + value;
}

[[gnu::always_inline]] inline std::uint32_t add_in_global_memory(void* address, std::uint32_t value) {
  return __atomic_fetch_add(static_cast<std::uint32_t*>(address), value, __ATOMIC_RELAXED);
}

}  // namespace warpsan::emu
