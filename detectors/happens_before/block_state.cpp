#include "detectors/happens_before/block_state.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "detectors/shadow/shadow.h"
#include "emu/support/bits.h"

namespace warpsan::detect {

using emu::Lane;

namespace {

// A block that outgrows its ticks gets four times as many, up to this.
constexpr unsigned kLongestSegmentShift = 16;

}  // namespace

Call::~Call() {
  for (emu::Object* object : scratch) emu::release(*object, nullptr);
}

BlockWatch::BlockWatch() = default;
BlockWatch::~BlockWatch() = default;

void BlockWatch::prepare(emu::Block& watched) {
  block = &watched;
  operation = &watch_of(watched.execution->operation);
  activity = operation->activity;
  const bool warp_barriers = (watched.execution->launch.kernel->traits & emu::Kernel::kWarpBarriers) != 0;
  independent_bits = warp_barriers ? kWarpBits : kThreadBits;
  if (activity->releases || activity->kind == Activity::Kind::call) independent_bits = 0;
  first_tag = activity->contract != nullptr ? stamp_at(operation->segment->first) : 0;
  call_tags = operation->call_tags;
  position_bits = activity->position_bits;
  roles_without_positions = 0;
  for (unsigned role = 0; activity->contract != nullptr && role < activity->contract->role_count; ++role) {
    roles_without_positions |= has_no_positions(*activity->contract, role) ? 1U << role : 0;
  }
  for (Lane& lane : watched.lanes()) {
    lane.watch = static_cast<FastState*>(this);
    lane.watch_bits = activity->kind == Activity::Kind::call ? first_tag : Stamp{lane.rank} << kThreadShift;
    lane.watch_count = 0;
  }
  lanes_.clear();

  const std::size_t bytes = watched.execution->shared_window_bytes;
  if (bytes == 0) return;
  const auto window = reinterpret_cast<std::uintptr_t>(watched.shared_window);
  if (shared_shadow == nullptr || !shared_shadow->covers(window, bytes))
    shared_shadow = std::make_unique<Shadow>(window, bytes);
  for (emu::Object& object : watched.shared()) shared_shadow->attach(object);
}

void BlockWatch::begin() {
  // A call's stamps come whole from Lane::watch_bits.
  now = segment_begin_ = segment_end_ = others_length_ = 0;
  epoch = stamp_at(kFirstTick);
  if (activity->kind == Activity::Kind::launch) enter(*operation->segment);
  for (const emu::Object& object : block->shared()) shared_shadow->clear(object);
  if (shared_shadow != nullptr) shared_shadow->forget_histories();

  if (std::exchange(has_warp_state_, false)) {
    for (WarpWatch& warp : warps_) {
      warp.floor = warp.last_members = 0;
      warp.has_matrix = false;
    }
  }
  if (!lanes_.empty()) {
    lanes_.clear();
    for (Lane& lane : block->lanes()) lane.watch_count = 0;
  }
  has_lane_sync_ = false;
  sync = {};
  counted_barriers_.clear();
  undefined_sources_.clear();
  tags = block->number * 7919;
  barriers_passed = 0;
  last_barrier = last_flag_read = last_release_read = nullptr;
}

void BlockWatch::take_turn() {
  // A probe must record nothing, and with these every inlined check fails.
  horizon = operation->probing ? 0 : operation->horizon;
  launch_floor = operation->probing ? kLocked : operation->floor;
}

// What the block acquired from other streams or the host precedes all that follows the launch.
void BlockWatch::end() {
  if (!operation->met_others) return;
  const std::scoped_lock guard(operation->lock);
  operation->acquired_from_others.join(sync.acquired);
  for (const auto& lane : lanes_) {
    if (lane != nullptr) operation->acquired_from_others.join(lane->sync.acquired);
  }
}

emu::Origin BlockWatch::note_undefined(const Lane& lane, const emu::Site& site, const emu::Object* object,
                                       std::uintptr_t address) {
  std::vector<UndefinedSource>& sources = undefined_sources_[site.id];
  sources.resize(block->lanes().size());
  sources[lane.rank] = {object, address, now + lane.watch_bits};
  return emu::origin_of(site.id);
}

const UndefinedSource& BlockWatch::undefined_source(const Lane& lane, std::uint32_t site_id) const {
  const std::vector<UndefinedSource>& sources = undefined_sources_.at(site_id);
  const auto is_set = [](const UndefinedSource& each) { return each.stamp != 0; };
  return is_set(sources[lane.rank]) ? sources[lane.rank] : *std::ranges::find_if(sources, is_set);
}

void BlockWatch::enter(const Segment& segment) {
  const Tick first = segment.first + ((block->number - segment.first_block) << segment.block_shift);
  now = segment_begin_ = stamp_at(first);
  epoch = now;
  segment_end_ = stamp_at(first + (Tick{1} << segment.block_shift));
  others_begin_ = stamp_at(segment.first);
  others_length_ = stamp_at(segment.end - segment.first);
}

void BlockWatch::advance() {
  if (activity->kind != Activity::Kind::launch) return;
  now += stamp_at(1);
  if (now != segment_end_) return;
  const unsigned shift = std::countr_zero(tick_of(segment_end_ - segment_begin_)) + 2;
  const Stamp old_epoch = epoch;
  enter(reserve_ticks(*activity, activity->kernel, block->number, 1, std::min(shift, kLongestSegmentShift)));
  epoch = old_epoch;
}

LaneWatch& BlockWatch::of(const Lane& lane) {
  lanes_.resize(block->lanes().size());
  if (lanes_[lane.rank] == nullptr) lanes_[lane.rank] = std::make_unique<LaneWatch>();
  return *lanes_[lane.rank];
}

ThreadSync& BlockWatch::sync_of(const Lane& lane) {
  has_lane_sync_ = true;
  return of(lane).sync;
}

void BlockWatch::pass_block_barrier() {
  advance();
  epoch = now;
  ++barriers_passed;
  if (!std::exchange(has_lane_sync_, false)) return;
  for (const auto& lane : lanes_) {
    if (lane != nullptr) sync.join(std::exchange(lane->sync, {}));
  }
}

void BlockWatch::pass_warp_barrier(unsigned warp_index, std::uint32_t members) {
  advance();
  has_warp_state_ = true;
  WarpWatch& warp = warps_[warp_index];
  const auto lanes = block->lanes().subspan(std::size_t{warp_index} * emu::kWarpSize);
  const std::uint32_t existing = lanes.size() >= emu::kWarpSize ? ~0U : (1U << lanes.size()) - 1;
  members &= existing;
  const std::uint32_t live = members & block->warp(warp_index).live;
  warp.last_members = live;
  if (live != 0) warp.last_barrier = lanes[std::countr_zero(live)].site;
  if (members == existing) {
    warp.floor = now;
    warp.has_matrix = false;
  } else {
    if (warp.seen == nullptr) warp.seen = std::make_unique<LaneMatrix>();
    if (!std::exchange(warp.has_matrix, true)) *warp.seen = {};
    std::array<Stamp, emu::kWarpSize> row{};
    for (const unsigned i : SetBits(members)) {
      std::ranges::transform(row, (*warp.seen)[i], row.begin(), std::ranges::max);
    }
    for (const unsigned i : SetBits(members)) row[i] = now;
    for (const unsigned i : SetBits(live)) (*warp.seen)[i] = row;
  }

  if (!has_lane_sync_) return;
  ThreadSync merged;
  bool any = false;
  for (const unsigned i : SetBits(members)) {
    if (const LaneWatch* lane = find(lanes[i])) {
      merged.join(lane->sync);
      any = true;
    }
  }
  for (const unsigned i : SetBits(any ? live : 0)) sync_of(lanes[i]) = merged;
}

void BlockWatch::reach_counted_barrier(const Lane& lane, unsigned id) {
  ThreadSync& barrier = counted_barriers_[id];
  if (const LaneWatch* own = find(lane)) barrier.join(own->sync);
  barrier.acquired.join(snapshot(lane));
}

void BlockWatch::pass_counted_barrier(unsigned id, std::span<Lane* const> waiting) {
  const ThreadSync barrier = std::exchange(counted_barriers_[id], {});
  for (const Lane* lane : waiting) sync_of(*lane) = barrier;
}

void BlockWatch::reach_grid_barrier() {
  const std::scoped_lock guard(operation->lock);
  operation->at_grid_barrier.join(sync);
}

void BlockWatch::pass_grid_barrier() {
  sync = operation->past_grid_barrier;
  enter(*operation->segment);
}

Clock BlockWatch::snapshot(const Lane& lane) {
  Clock clock = sync.acquired;
  if (const LaneWatch* own = find(lane)) clock.join(own->sync.acquired);
  clock.join(operation->knowledge.clock);
  if (activity->kind == Activity::Kind::call) {
    // A position has one tick, so a release covers its later accesses too.
    const Party self(lane.watch_bits);
    clock.raise(fact::thread(*activity, self.block, self.thread), self.tick + 1);
    return clock;
  }

  advance();
  const std::uint64_t number = block->number;
  const WarpWatch& warp = warps_[lane.warp()];
  clock.raise(fact::thread(*activity, number, lane.rank), tick_of(now));
  if (barriers_passed != 0) clock.raise(fact::block(*activity, number), tick_of(epoch));
  if (operation->segment->first != activity->first_tick) clock.raise(fact::grid(*activity), operation->segment->first);
  if (warp.floor > epoch) clock.raise(fact::warp(*activity, number, lane.warp()), tick_of(warp.floor));
  for (unsigned other = 0; warp.has_matrix && other < emu::kWarpSize; ++other) {
    const Stamp seen = (*warp.seen)[lane.lane_id()][other];
    if (seen > epoch) clock.raise(fact::thread(*activity, number, lane.warp() * emu::kWarpSize + other), tick_of(seen));
  }
  return clock;
}

void BlockWatch::fence(const Lane& lane, Order order, Scope scope) {
  if (scope == Scope::thread || order == Order::relaxed) return;
  ThreadSync& own = sync_of(lane);
  if (acquires(order)) {
    own.observed.add_to(own.acquired, scope);
    sync.observed.add_to(own.acquired, scope);
  }
  if (releases(order)) own.released.join(snapshot(lane), scope);
}

bool BlockWatch::has_released(const Lane& lane, std::uintptr_t address) const {
  const LaneWatch* own = find(lane);
  return !sync.released.empty() ||
         (own != nullptr && (!own->sync.released.empty() || own->released_at.contains(address)));
}

Membership BlockWatch::membership() const {
  return {.block = fact::block(*activity, block->number),
          .device = fact::stream(activity->stream->device),

          .activity = activity};
}

bool BlockWatch::follows_in_block(const Lane& lane, Stamp past) const {
  const unsigned thread = thread_of(past);
  if (past < epoch || thread == lane.rank) return true;
  if (thread / emu::kWarpSize != lane.warp()) return false;
  const WarpWatch& warp = warps_[lane.warp()];
  return past < warp.floor || (warp.has_matrix && past < (*warp.seen)[lane.lane_id()][thread % emu::kWarpSize]);
}

const emu::Site* BlockWatch::last_warp_barrier(const Lane& lane, unsigned other_thread) const {
  const WarpWatch& warp = warps_[lane.warp()];
  const std::uint32_t both = 1U << lane.lane_id() | 1U << other_thread % emu::kWarpSize;
  return other_thread / emu::kWarpSize == lane.warp() && (warp.last_members & both) == both ? warp.last_barrier
                                                                                            : nullptr;
}

bool BlockWatch::has_acquired(const Lane& lane, const Party& past) const {
  const LaneWatch* own = find(lane);
  return knows(sync.acquired, past) || (own != nullptr && knows(own->sync.acquired, past));
}

}  // namespace warpsan::detect
