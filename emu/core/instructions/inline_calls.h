// The engine's entry points that are inlined into kernels; emu/abi/entry_points.def documents them. Only the
// translation unit that is compiled to bitcode includes this file.
#pragma once

#include "emu/core/instructions/device_calls.h"
#include "emu/core/scheduler/block.h"
#include "emu/core/scheduler/stacks.h"

#define WARPSAN_INLINED extern "C" [[gnu::used, gnu::always_inline]] inline

namespace warpsan::emu {

WARPSAN_INLINED void __warpsan_pass_to_on_fiber(Lane* lane, Lane* next) { suspend(*lane, next); }
WARPSAN_INLINED void __warpsan_pause_on_fiber(Lane* lane, const Site* site, LaneState why) {
  suspend(*lane, lane->block->pause(*lane, *site, why));
}

// The processor would mispredict a return that followed the switch of stacks.
WARPSAN_INLINED LaneMask __warpsan_warp_pause(WarpHeader* warp, const Site* site, LaneState why, LaneMask active) {
  const FiberSwitch fibers = __warpsan_warp_begin_pause(warp, site, why, active);
  if (fibers.save != nullptr) switch_context(*fibers.save, fibers.next);
  return warp->group;
}

WARPSAN_INLINED Block* __warpsan_loop_block(const Lane* lane) { return lane->block; }
WARPSAN_INLINED Lane* __warpsan_loop_begin(Block* block, const void* start) {
  return block->begin_work_item_loop(start);
}
WARPSAN_INLINED std::byte* __warpsan_loop_frame(const Lane* lane) { return lane->stack; }
WARPSAN_INLINED const void* __warpsan_loop_resume_point(const Lane* lane) { return lane->resume_point; }
WARPSAN_INLINED void __warpsan_loop_leave(Lane* lane, const void* resume_point) { lane->resume_point = resume_point; }
WARPSAN_INLINED const void* __warpsan_loop_region_start(const Block* block) { return block->region.start; }
WARPSAN_INLINED std::uint32_t __warpsan_loop_region_exit(const Block* block) { return block->region.exit; }
WARPSAN_INLINED Lane* __warpsan_loop_last_lane(const Block* block) { return block->region.last; }
WARPSAN_INLINED Lane* __warpsan_loop_pause(Lane* lane, const Site* site, LaneState why, const void* resume_point,
                                           std::uint32_t exit) {
  return lane->block->pause_in_work_item_loop(*lane, site, why, resume_point, exit);
}

WARPSAN_INLINED Lane* __warpsan_lane() { return __warpsan_current_lane; }

WARPSAN_INLINED unsigned __warpsan_fixed_index(const Lane* lane, unsigned which) {
  return which < 3 ? lane->index[which] : lane->block->geometry[which - 3];
}

WARPSAN_INLINED Object* __warpsan_fixed_shared_object(const Lane* lane, const Variable* variable) {
  return lane->block->shared_objects[variable->shared_index];
}

WARPSAN_INLINED Object* __warpsan_fixed_variable_object(const Variable* variable) { return variable->object; }

WARPSAN_INLINED void* __warpsan_fixed_address(const Object* object) { return object->data(); }

WARPSAN_INLINED Object* __warpsan_resolve(Lane* lane, const void* address) {
  return object_derived_from(*lane, address);
}

WARPSAN_INLINED Object* __warpsan_any_local() { return &local_memory; }
WARPSAN_INLINED Object* __warpsan_unchecked_object() { return &unchecked_memory; }

WARPSAN_INLINED void __warpsan_describe_local(Object* object, const void* begin, const Variable* variable) {
  *object = {.begin = reinterpret_cast<std::uintptr_t>(begin),
             .size = variable->size,
             .variable = variable,
             .space = Space::local};
}

WARPSAN_INLINED void __warpsan_push_local(Lane* lane, Object* local) {
  local->next_local = std::exchange(lane->locals, local);
}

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
  if (op == BarrierOp::sync && id == 0 && threads == 0) {
    __warpsan_pause(lane, site, LaneState::block_barrier);
    return 0;
  }
  __warpsan_pass_to(lane, __warpsan_begin_barrier(lane, site, op, predicate, id, threads));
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
  __warpsan_pass_to(lane, lane->block->wait_in_warp(*lane, *site));
  return {lane->result, lane->result_origin};
}

WARPSAN_INLINED void __warpsan_rt_grid_sync(Lane* lane, const Site* site) {
  __warpsan_pass_to(lane, __warpsan_begin_grid_sync(lane, site));
}

WARPSAN_INLINED unsigned __warpsan_rt_active_mask(Lane* lane, const Site* site) {
  __warpsan_pass_to(lane, lane->block->converge(*lane, *site));
  return lane->result;
}

// Lines come out a warp at a time, as they do on a GPU.
WARPSAN_INLINED int __warpsan_rt_vprintf(Lane* lane, const Site* site, const char* format, const std::byte* arguments,
                                         const Site* reading) {
  __warpsan_rt_active_mask(lane, site);
  return __warpsan_print(lane, format, arguments, reading);
}

WARPSAN_INLINED void __warpsan_rt_poll_again(Lane* lane, const Site* site, unsigned iteration) {
  __warpsan_pass_to(lane, __warpsan_begin_poll(lane, site, iteration));
}

WARPSAN_INLINED void __warpsan_rt_pause_loop(Lane* lane, const Site* site, bool is_long, bool may_wait) {
  const LaneState yielding = may_wait ? LaneState::polling : LaneState::computing;
  __warpsan_pause(lane, site, is_long ? yielding : LaneState::running);
}

}  // namespace warpsan::emu
