// The engine's entry points that are inlined into kernels. Only the translation unit that is compiled to bitcode
// includes this file.
#pragma once

#include "emu/core/arena.h"
#include "emu/core/block.h"
#include "emu/core/device_calls.h"
#include "emu/core/stacks.h"

#define WARPSAN_INLINED extern "C" [[gnu::used, gnu::always_inline]] inline

namespace warpsan::emu {

struct WarpResult {
  std::uint64_t value;
  Origin origin;
};

// What the __warpsan_fixed_* functions load cannot change while a lane runs, and the pass tells the optimiser so.

WARPSAN_INLINED Lane* __warpsan_lane() { return __warpsan_current_lane; }

// threadIdx, blockDim, blockIdx and gridDim, three numbers each.
WARPSAN_INLINED unsigned __warpsan_fixed_index(const Lane* lane, unsigned which) {
  return which < 3 ? lane->index[which] : lane->block->geometry[which - 3];
}

WARPSAN_INLINED Object* __warpsan_fixed_shared_object(const Lane* lane, const Variable* variable) {
  return lane->block->shared_objects[variable->shared_index];
}

WARPSAN_INLINED Object* __warpsan_fixed_variable_object(const Variable* variable) { return variable->object; }

WARPSAN_INLINED void* __warpsan_fixed_address(const Object* object) { return object->data(); }

// The object that a pointer belongs to. Never null, and harmless on any value. A pointer that is already far from every
// object (a slab less its offset in a larger array, say) belongs to none, and each access is judged by where it lands.
WARPSAN_INLINED Object* __warpsan_resolve(Lane* lane, const void* address) {
  constexpr std::uintptr_t kNear = 256;
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (!arena::contains(value)) [[unlikely]] {
    return __warpsan_resolve_outside_arena(lane, address);
  }
  Object* object = arena::object_at(value);
  return value - object->begin + kNear <= object->size + 2 * kNear ? object : &no_memory;
}

WARPSAN_INLINED Object* __warpsan_local_object() { return &local_memory; }

WARPSAN_INLINED void __warpsan_check_stack(Lane* lane, const Site* site, const std::byte* stack_pointer) {
  if (stack_pointer < lane->stack + kStackReserveBytes) [[unlikely]] {
    __warpsan_rt_stack_overflow(lane, site);
  }
}

WARPSAN_INLINED void __warpsan_check_callee(Lane* lane, const Site* site, const std::byte* callee,
                                            const std::byte* device_code, const std::byte* device_code_end) {
  if (callee < device_code || callee >= device_code_end) [[unlikely]] {
    __warpsan_rt_bad_call(lane, site);
  }
}

WARPSAN_INLINED void __warpsan_add_polled(Lane* lane, std::uint64_t value) {
  lane->polled = (lane->polled ^ value) * 0x9e3779b97f4a7c15 + 1;
}

WARPSAN_INLINED int __warpsan_rt_barrier(Lane* lane, const Site* site, BarrierOp op, int predicate, unsigned id,
                                         unsigned threads) {
  if (op == BarrierOp::sync && threads == 0) {
    suspend(*lane, __warpsan_begin_sync(lane, site));
    return 0;
  }
  suspend(*lane, __warpsan_begin_barrier(lane, site, op, predicate, id, threads));
  return static_cast<int>(lane->result);
}

WARPSAN_INLINED WarpResult __warpsan_rt_warp(Lane* lane, const Site* site, WarpOp op, unsigned mask,
                                             std::uint64_t value, unsigned selector, unsigned width, Origin origin) {
  lane->warp_op = op;
  lane->mask = mask;
  if (op != WarpOp::sync) {
    lane->value = value;
    lane->value_origin = origin;
    lane->selector = selector;
    lane->width = width;
  }
  suspend(*lane, __warpsan_begin_warp(lane, site));
  return {lane->result, lane->result_origin};
}

}  // namespace warpsan::emu
