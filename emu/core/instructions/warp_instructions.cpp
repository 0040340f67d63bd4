// The entry points of a kernel's warp form that need no detector: waits, warp primitives, and unchecked memory.
#include <bit>
#include <cstring>

#include "emu/abi/entry_points.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/core/memory/arena.h"
#include "emu/core/scheduler/block.h"
#include "emu/core/scheduler/warp_scheduler.h"
#include "emu/core/vectors/lane_vectors.h"
#include "emu/support/bits.h"

namespace warpsan::emu {
namespace {

WarpScheduler& scheduler_of(const WarpHeader& warp) { return warp.lanes->block->warp_scheduler(); }

LaneMask live_lanes(const WarpHeader& warp) { return warp.lanes->block->warp(warp.index).live; }

// Whether each active lane names itself, and all the live lanes that it names are active and name the same.
[[gnu::always_inline]] inline bool are_all_present(const WarpHeader& warp, LaneMask active) {
  const Row& members = warp.operands->rows[WarpOperands::kMembers];
  for (LaneMask left = active; left != 0;) {
    const LaneMask named = members[std::countr_zero(left)];
    const LaneMask alike = lanes_where(load_lanes(members) == named) & active;
    if (alike != (named & live_lanes(warp))) return false;
    left &= ~alike;
  }
  return true;
}

// The vector form of shuffle_source().
[[gnu::always_inline]] inline Words shuffle_sources(WarpOp op, const WarpOperands& operands) {
  const Words segment = (kWarpSize - load_lanes(operands.rows[WarpOperands::kWidth])) % kWarpSize;
  const Words first = kLaneIds & segment;
  const Words last = first | (~segment % kWarpSize);
  const Words selector = load_lanes(operands.rows[WarpOperands::kSelector]) % kWarpSize;
  switch (op) {
    case WarpOp::shuffle_up: return kLaneIds >= first + selector ? kLaneIds - selector : kLaneIds;
    case WarpOp::shuffle_down: return kLaneIds + selector <= last ? kLaneIds + selector : kLaneIds;
    case WarpOp::shuffle_xor: return (kLaneIds ^ selector) <= last ? kLaneIds ^ selector : kLaneIds;
    default: return first | (selector & ~segment);
  }
}

// Returns false, having changed nothing, if a lane would take its value from one that takes no part.
template <VectorWidth kWidth>
[[gnu::always_inline]] inline bool try_shuffle(WarpOp op, WarpOperands& operands, LaneMask active) {
  const Words sources = shuffle_sources(op, operands);
  const Words present = load_lanes(operands.rows[WarpOperands::kMembers]) & active;
  if ((lanes_where((present >> sources & 1) == 0) & active) != 0) return false;
  for (Row* row : {&operands.rows[WarpOperands::kValue], &operands.rows[WarpOperands::kValue + 1], &operands.origins}) {
    const Words values = load_lanes(*row);
    if (row == &operands.rows[WarpOperands::kValue] || has_any(values))
      store_lanes(*row, permute<kWidth>(values, sources));
  }
  return true;
}

// The result of a vote or a reduction of words, which is the same for all its members.
[[gnu::always_inline]] inline std::uint32_t vector_vote(WarpOp op, const Words& values, LaneMask active) {
  const auto only_active = [&](std::uint32_t neutral) __attribute__((always_inline)) {
    return in_lanes<std::uint32_t>(active) ? values : neutral;
  };
  switch (op) {
    case WarpOp::ballot: return lanes_where(values != 0) & active;
    case WarpOp::all: return (lanes_where(values == 0) & active) == 0 ? 1 : 0;
    case WarpOp::any: return (lanes_where(values != 0) & active) != 0 ? 1 : 0;
    case WarpOp::match_all: return (lanes_where(values != values[std::countr_zero(active)]) & active) == 0 ? active : 0;
    case WarpOp::reduce_add: return __builtin_reduce_add(only_active(0));
    case WarpOp::reduce_min_signed: return __builtin_reduce_min(convert_lanes<int>(only_active(INT32_MAX)));
    case WarpOp::reduce_max_signed: return __builtin_reduce_max(convert_lanes<int>(only_active(INT32_MIN)));
    case WarpOp::reduce_min_unsigned: return __builtin_reduce_min(only_active(UINT32_MAX));
    case WarpOp::reduce_max_unsigned: return __builtin_reduce_max(only_active(0));
    case WarpOp::reduce_and: return __builtin_reduce_and(only_active(UINT32_MAX));
    case WarpOp::reduce_or: return __builtin_reduce_or(only_active(0));
    default: WARPSAN_DCHECK(op == WarpOp::reduce_xor); return __builtin_reduce_xor(only_active(0));
  }
}

// For a primitive in which all the active lanes name the same members, and each value is a defined word.
[[gnu::always_inline]] inline bool try_vote(WarpOp op, WarpOperands& operands, LaneMask active) {
  const Row& members = operands.rows[WarpOperands::kMembers];
  Row& low = operands.rows[WarpOperands::kValue];
  const Words others = (load_lanes(members) ^ members[std::countr_zero(active)]) | load_lanes(operands.origins) |
                       load_lanes(operands.rows[WarpOperands::kValue + 1]);
  if ((lanes_where(others != 0) & active) != 0) return false;
  const Words values = load_lanes(low);
  if (op != WarpOp::match_any) {
    low.fill(vector_vote(op, values, active));
  } else {
    for (const unsigned id : SetBits(active)) low[id] = lanes_where(values == low[id]) & active;
  }
  return true;
}

void pass_warp_barriers(WarpHeader& warp, const Site& site, LaneMask active) {
  const Row& members = warp.operands->rows[WarpOperands::kMembers];
  for (LaneMask left = active; left != 0; left &= ~members[std::countr_zero(left)]) {
    Lane& first = warp.lanes[std::countr_zero(left)];
    first.site = &site;
    hooks::on_warp_barrier(*first.block, warp.index, members[first.lane_id()]);
  }
}

void take_results(WarpHeader& warp, LaneMask lanes) {
  for (const unsigned id : SetBits(lanes)) {
    set_wide_value(*warp.operands, WarpOperands::kValue, id, warp.lanes[id].result);
    warp.operands->origins[id] = warp.lanes[id].result_origin;
  }
}

[[gnu::noinline]] LaneMask meet_lane_by_lane(WarpHeader& warp, const Site& site, WarpOp op, LaneMask active) {
  const WarpOperands& operands = *warp.operands;
  LaneMask waiting = 0;
  for (const unsigned id : SetBits(active)) {
    Lane& lane = warp.lanes[id];
    lane.warp_op = op;
    lane.mask = operands.rows[WarpOperands::kMembers][id];
    lane.value = wide_value(operands, WarpOperands::kValue, id);
    lane.value_origin = operands.origins[id];
    lane.selector = operands.rows[WarpOperands::kSelector][id];
    lane.width = operands.rows[WarpOperands::kWidth][id];
    if (lane.block->wait_in_warp(lane, site) != &lane) waiting |= LaneMask{1} << id;
  }
  const LaneMask group = scheduler_of(warp).wait(waiting);
  take_results(warp, active & group);
  return group;
}

template <class Bits>
void gather(WarpOperands& operands, LaneMask active) {
  for (const unsigned id : SetBits(active)) {
    Bits value = 0;
    std::memcpy(&value, reinterpret_cast<const void*>(operands.addresses[id]), sizeof value);
    operands.rows[0][id] = static_cast<std::uint32_t>(value);
    if constexpr (sizeof value > kWordBytes) operands.rows[1][id] = value >> 32;
  }
}

template <class Bits>
void scatter(const WarpOperands& operands, LaneMask active) {
  for (const unsigned id : SetBits(active)) {
    const auto value = static_cast<Bits>(wide_value(operands, 0, id));
    std::memcpy(reinterpret_cast<void*>(operands.addresses[id]), &value, sizeof value);
  }
}

template <VectorWidth kWidth>
[[gnu::always_inline]] inline LaneMask meet(WarpHeader* warp, const Site* site, WarpOp op, LaneMask active) {
  if (are_all_present(*warp, active)) [[likely]] {
    if (op == WarpOp::sync) pass_warp_barriers(*warp, *site, active);
    if (op == WarpOp::sync || (op <= WarpOp::shuffle_xor ? try_shuffle<kWidth>(op, *warp->operands, active)
                                                         : try_vote(op, *warp->operands, active)))
      return scheduler_of(*warp).group_lanes();
  }
  return meet_lane_by_lane(*warp, *site, op, active);
}

}  // namespace

FiberSwitch __warpsan_warp_begin_pause(WarpHeader* warp, const Site* site, LaneState why, LaneMask active) {
  return scheduler_of(*warp).begin_pause(*site, why, active);
}

LaneMask __warpsan_warp_wait(WarpHeader* warp, LaneMask waiting) { return scheduler_of(*warp).wait(waiting); }

LaneMask __warpsan_warp_isolate(WarpHeader* warp, LaneMask active) { return scheduler_of(*warp).isolate(active); }

LaneMask __warpsan_warp_exit(WarpHeader* warp, LaneMask active) { return scheduler_of(*warp).exit(active); }

LaneMask __warpsan_warp_primitive(WarpHeader* warp, const Site* site, WarpOp op, LaneMask active) {
  using enum VectorWidth;
  return vector_code<meet<sse2>, meet<avx2>, meet<avx512>>(warp, site, op, active);
}

// The groups of a warp that has split must find each other first.
LaneMask __warpsan_warp_active_mask(WarpHeader* warp, const Site* site, LaneMask active) {
  WarpScheduler& scheduler = scheduler_of(*warp);
  if (scheduler.group_lanes() == live_lanes(*warp)) {
    warp->operands->rows[WarpOperands::kValue].fill(active);
    return scheduler.group_lanes();
  }
  for (const unsigned id : SetBits(active)) warp->lanes->block->converge(warp->lanes[id], *site);
  const LaneMask group = scheduler.wait(active);
  take_results(*warp, active & group);
  return group;
}

// A pointer to one lane's local is none to the others', so each is then judged by where it lands.
Object* __warpsan_warp_resolve_uniform(WarpHeader* warp, const void* address) {
  Object* object = object_derived_from(*warp->lanes, address);
  return object->space == Space::local ? &no_memory : object;
}

// Lanes mostly point into one object, so the last one found is tried first.
void __warpsan_warp_resolve(WarpHeader* warp, LaneMask active) {
  WarpOperands& operands = *warp->operands;
  Object* last = &no_memory;
  for (const unsigned id : SetBits(active)) {
    const std::uintptr_t address = operands.addresses[id];
    if (address - last->begin >= last->size || last->space == Space::local || last->freed)
      last = object_derived_from(warp->lanes[id], reinterpret_cast<const void*>(address));
    operands.objects[id] = last;
  }
}

Object* __warpsan_warp_common_object(WarpHeader* warp, LaneMask active) {
  const PerLane<Object*>& objects = warp->operands->objects;
  Object* first = objects[std::countr_zero(active)];
  for (const unsigned id : SetBits(active)) {
    if (objects[id] != first) return &several_objects;
  }
  return first;
}

void __warpsan_warp_gather(WarpHeader* warp, std::size_t size, LaneMask active) {
  switch (size) {
    case 1: return gather<std::uint8_t>(*warp->operands, active);
    case 2: return gather<std::uint16_t>(*warp->operands, active);
    case 4: return gather<std::uint32_t>(*warp->operands, active);
    default: return gather<std::uint64_t>(*warp->operands, active);
  }
}

void __warpsan_warp_scatter(WarpHeader* warp, std::size_t size, LaneMask active) {
  switch (size) {
    case 1: return scatter<std::uint8_t>(*warp->operands, active);
    case 2: return scatter<std::uint16_t>(*warp->operands, active);
    case 4: return scatter<std::uint32_t>(*warp->operands, active);
    default: return scatter<std::uint64_t>(*warp->operands, active);
  }
}

}  // namespace warpsan::emu
