// What the kernels that interpret instructions have in common: their log, and accesses by threads.
#pragma once

#include <warpsan/builtins.h>

#include "tests/reference/program.h"

namespace reference {

struct Run {
  const Instruction* code;
  unsigned length;
  Event* events;
  unsigned event_count;
  bool has_split_barriers;
};

template <class T>
__device__ T* unchecked(T* pointer) {
  return static_cast<T*>(__warpsan_unchecked(pointer));
}

template <class T>
__device__ void plain(char* address, bool writes, bool non_coherent = false) {
  if (writes) {
    *reinterpret_cast<T*>(address) = 1;
  } else if (non_coherent) {
    __ldg(reinterpret_cast<std::remove_volatile_t<T>*>(address));
  } else {
    [[maybe_unused]] const T value = *reinterpret_cast<T*>(address);
  }
}

// What a kernel may do is worked out at compile time, so one that never releases must not seem able to.
template <bool kReleases, Scope kScope>
__device__ void scoped(const Instruction& instruction, char* address, unsigned long long* sink) {
  const Order order = kReleases ? instruction.order : Order::relaxed;
  switch (instruction.op) {
    case Op::atomic_load: *sink = __warpsan_atomic(address, 0, 0, warpsan::AtomicOp::load, 4, order, kScope); break;
    case Op::atomic_store: __warpsan_atomic(address, 1, 0, warpsan::AtomicOp::store, 4, order, kScope); break;
    case Op::atomic_add: __warpsan_atomic(address, 1, 0, warpsan::AtomicOp::add, 4, order, kScope); break;
    case Op::ticket: *sink = __warpsan_atomic(address, 1, 0, warpsan::AtomicOp::add, 4, order, kScope); break;
    default:
      if constexpr (kReleases) __warpsan_fence(order, kScope);
  }
}

template <bool kReleases>
__device__ void access(const Instruction& instruction, char* address, unsigned long long* sink) {
  if (instruction.op == Op::read || instruction.op == Op::write) {
    const bool writes = instruction.op == Op::write;
    if (instruction.size == 1) plain<char>(address, writes, instruction.non_coherent);
    if (instruction.size == 2) plain<short>(address, writes, instruction.non_coherent);
    if (instruction.size == 4) plain<int>(address, writes, instruction.non_coherent);
    if (instruction.size == 8) plain<long>(address, writes, instruction.non_coherent);
  } else if (is_volatile(instruction.op)) {
    plain<volatile int>(address, instruction.op == Op::volatile_write);
  } else if (instruction.is_reduction) {
    asm volatile("red.relaxed.gpu.add.u32 [%0], 1;" ::"l"(address));
  } else {
    if (instruction.scope == Scope::block) scoped<kReleases, Scope::block>(instruction, address, sink);
    if (instruction.scope == Scope::cluster) scoped<kReleases, Scope::cluster>(instruction, address, sink);
    if (instruction.scope == Scope::device) scoped<kReleases, Scope::device>(instruction, address, sink);
    if (instruction.scope == Scope::system) scoped<kReleases, Scope::system>(instruction, address, sink);
  }
}

__device__ inline void log_event(Run* run, const Event& event) {
  const auto slot = __warpsan_atomic(&run->event_count, 1, 0, warpsan::AtomicOp::add, 4, Order::relaxed, Scope::system);
  unchecked(run->events)[slot] = event;
}

}  // namespace reference
