// Warp primitives. Lanes meet when all live lanes of a mask have called the same primitive with that mask.
#include <algorithm>
#include <bit>

#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/scheduler/block.h"
#include "emu/support/bits.h"

namespace warpsan::emu {

// A shuffle works within segments of `width` lanes. A source beyond the caller's segment means the caller itself.
unsigned shuffle_source(const Lane& lane) {
  const unsigned self = lane.lane_id();
  const unsigned segment = (kWarpSize - lane.width) % kWarpSize;  // the bits that name a segment
  const unsigned first = self & segment;
  const unsigned last = first | (~segment % kWarpSize);
  const unsigned selector = lane.selector % kWarpSize;
  switch (lane.warp_op) {
    case WarpOp::shuffle_up: return self >= first + selector ? self - selector : self;
    case WarpOp::shuffle_down: return self + selector <= last ? self + selector : self;
    case WarpOp::shuffle_xor: return (self ^ selector) <= last ? self ^ selector : self;
    default: return first | (selector & ~segment);
  }
}

namespace {

void shuffle(Lane* warp, std::uint32_t members) {
  for (const unsigned i : SetBits(members)) {
    Lane& lane = warp[i];
    const unsigned source = shuffle_source(lane);
    if (has_bit(members, source)) {
      lane.result = warp[source].value;
      lane.result_origin = warp[source].value_origin;
    } else {
      lane.result = 0;
      lane.result_origin = hooks::on_shuffle_from_absent_lane(lane, source);
    }
  }
}

std::uint32_t lanes_holding(const Lane* warp, std::uint32_t members, std::uint64_t value) {
  std::uint32_t result = 0;
  for (const unsigned i : SetBits(members)) result |= warp[i].value == value ? 1U << i : 0;
  return result;
}

std::uint32_t combine(WarpOp op, std::uint32_t a, std::uint32_t b) {
  switch (op) {
    case WarpOp::reduce_add: return a + b;
    case WarpOp::reduce_min_signed: return std::min<std::int32_t>(static_cast<int>(a), static_cast<int>(b));
    case WarpOp::reduce_max_signed: return std::max<std::int32_t>(static_cast<int>(a), static_cast<int>(b));
    case WarpOp::reduce_min_unsigned: return std::min(a, b);
    case WarpOp::reduce_max_unsigned: return std::max(a, b);
    case WarpOp::reduce_and: return a & b;
    case WarpOp::reduce_or: return a | b;
    default: return a ^ b;
  }
}

// The result of a primitive that gives every member the same one.
std::uint32_t common_result(WarpOp op, const Lane* warp, std::uint32_t members) {
  const std::uint64_t first = warp[std::countr_zero(members)].value;
  switch (op) {
    case WarpOp::ballot: return members & ~lanes_holding(warp, members, 0);
    case WarpOp::all: return lanes_holding(warp, members, 0) == 0 ? 1 : 0;
    case WarpOp::any: return lanes_holding(warp, members, 0) != members ? 1 : 0;
    case WarpOp::match_all: return lanes_holding(warp, members, first) == members ? members : 0;
    default: break;
  }
  auto result = static_cast<std::uint32_t>(first);
  for (const unsigned i : SetBits(members & (members - 1))) result = combine(op, result, warp[i].value);
  return result;
}

void vote(WarpOp op, Lane* warp, std::uint32_t members) {
  Origin origin = 0;
  for (const unsigned i : SetBits(members)) origin = std::max(origin, warp[i].value_origin);
  const std::uint32_t common = op == WarpOp::match_any ? 0 : common_result(op, warp, members);
  for (const unsigned i : SetBits(members)) {
    warp[i].result = op == WarpOp::match_any ? lanes_holding(warp, members, warp[i].value) : common;
    warp[i].result_origin = origin;
  }
}

}  // namespace

Lane* Block::wait_in_warp(Lane& lane, const Site& site) {
  flush_deferred_lanes(lane);
  lane.state = LaneState::warp_primitive;
  lane.site = &site;
  if (!has_bit(lane.mask, lane.lane_id())) [[unlikely]] {
    hooks::on_lane_outside_its_mask(lane);
    lane.result = lane.value;
    lane.result_origin = 0;
    return &lane;
  }
  Warp& warp = warps_[lane.warp()];
  warp.waiting |= 1U << lane.lane_id();
  if ((lane.mask & warp.live & ~warp.waiting) == 0) complete_warp_primitive(lane.warp(), lane, false);
  return next_lane();
}

bool Block::complete_warp_primitive(unsigned warp_index, const Lane& member, bool with_those_present) {
  Warp& warp = warps_[warp_index];
  Lane* lanes = &lanes_[std::size_t{warp_index} * kWarpSize];
  const WarpOp op = member.warp_op;
  std::uint32_t members = 0;
  for (const unsigned i : SetBits(member.mask & warp.waiting)) {
    if (lanes[i].mask == member.mask && lanes[i].warp_op == op) members |= 1U << i;
  }
  WARPSAN_DCHECK(has_bit(members, member.lane_id()));
  if (const std::uint32_t absent = member.mask & warp.live & ~members; absent != 0) {
    if (!with_those_present) return false;
    hooks::on_lanes_never_arrive(member, absent);
  }

  if (op == WarpOp::sync) {
    // Named lanes that have exited have also arrived, as far as their earlier accesses go.
    hooks::on_warp_barrier(*this, warp_index, members | (member.mask & ~warp.live));
  } else if (op <= WarpOp::shuffle_xor) {
    shuffle(lanes, members);
  } else {
    vote(op, lanes, members);
  }
  for (Observer* observer : lane_observers) observer->on_warp_primitive(lanes, members);
  warp.waiting &= ~members;
  unsigned end = ready_end_;
  for (const unsigned i : SetBits(members)) ready_[end++ % ready_.size()] = &lanes[i];
  ready_end_ = end;
  return true;
}

// A lane has exited, and others may have been waiting for it alone.
void Block::complete_warp_primitives(unsigned warp_index) {
  const Warp& warp = warps_[warp_index];
  for (const unsigned i : SetBits(warp.waiting)) {
    const Lane& lane = lanes_[warp_index * kWarpSize + i];
    if (has_bit(warp.waiting, i) && (lane.mask & warp.live & ~warp.waiting) == 0) {
      complete_warp_primitive(warp_index, lane, false);
    }
  }
}

Lane* Block::converge(Lane& lane, const Site& site) {
  flush_deferred_lanes(lane);
  lane.state = LaneState::converging;
  lane.site = &site;
  warps_[lane.warp()].converging |= 1U << lane.lane_id();
  converging_warps_ |= 1U << lane.warp();
  return next_lane();
}

// Called when no lane is ready, so that no more lanes of a fully started warp can join those that are converging. In
// each warp this releases the lanes that wait at the earliest site in the code. They may then catch up with the others,
// as lanes on a GPU reconverge at the end of a branch.
void Block::release_converged_lanes() {
  const std::uint32_t starting = has_unstarted() ? 1U << (*unstarted_)->warp() : 0;
  for (const unsigned index : SetBits(converging_warps_ & ~starting)) {
    Warp& warp = warps_[index];
    Lane* lanes = &lanes_[std::size_t{index} * kWarpSize];
    const Site* earliest = nullptr;
    for (const unsigned i : SetBits(warp.converging)) {
      if (earliest == nullptr || lanes[i].site->id < earliest->id) earliest = lanes[i].site;
    }
    std::uint32_t group = 0;
    for (const unsigned i : SetBits(warp.converging)) group |= lanes[i].site == earliest ? 1U << i : 0;
    for (const unsigned i : SetBits(group)) {
      lanes[i].result = group;
      make_ready(lanes[i]);
    }
    warp.converging &= ~group;
    if (warp.converging == 0) converging_warps_ &= ~(1U << index);
  }
}

}  // namespace warpsan::emu
