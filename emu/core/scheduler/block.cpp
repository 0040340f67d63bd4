// Starting, running and ending a block's lanes.
#include "emu/core/scheduler/block.h"

#include <algorithm>
#include <bit>

#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/memory/pages.h"
#include "emu/core/scheduler/cluster.h"
#include "emu/core/scheduler/warp_scheduler.h"

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>

// Before a call that does not return, AddressSanitizer unpoisons the thread's stack, which is the wrong one on a fiber.
// This turns that off, and make_fiber() unpoisons a stack when it is reused.
extern "C" void __asan_handle_no_return() {}
#endif

__thread warpsan::emu::Lane* __warpsan_current_lane = nullptr;

namespace warpsan::emu {

Block::Block(Cluster& cluster, unsigned rank_in_cluster) : cluster(cluster), rank_in_cluster(rank_in_cluster) {}
Block::~Block() = default;

// Sets up what stays the same for all blocks of a launch.
void Block::prepare(Execution& owner) {
  prepared_for_ = owner.serial;
  execution = &owner;
  const Dim3 size = owner.launch.block;
  WARPSAN_CHECK(size.count() != 0 && size.count() <= kMaxThreadsPerBlock);
  scheduling_ = owner.scheduling;
  const KernelCode& code = owner.launch.kernel->code;
  const std::size_t frame_bytes = runs_warps() ? code.warps.frame_bytes : code.frame_bytes;
  may_run_regions_ = scheduling_ == Scheduling::work_item_loop && settings().seed == 0 && lane_observers.empty();
  frames_.reserve(frame_bytes * size.count());
  lanes_.resize(size.count());
  order_.clear();
  std::array<std::uint32_t, 3> index{};
  for (Lane& lane : lanes_) {
    lane.block = this;
    lane.locals = nullptr;
    lane.matrix_registers = nullptr;
    lane.rank = static_cast<std::uint16_t>(order_.size());
    lane.index = index;
    lane.stack = frame_bytes != 0 ? frames_.data() + lane.rank * frame_bytes : nullptr;
    order_.push_back(&lane);
    if (++index[0] == size.x) {
      index[0] = 0;
      if (++index[1] == size.y) index = {0, 0, index[2] + 1};
    }
  }

  if ((code.traits & (KernelCode::kAsynchronous | KernelCode::kUnknownCalls)) != 0) {
    matrix_registers_.reserve(warp_count() * sizeof(MatrixRegisters));
    for (Lane& lane : lanes_)
      lane.matrix_registers = reinterpret_cast<MatrixRegisters*>(matrix_registers_.data()) + lane.warp();
  }

  const std::size_t window_offset =
      owner.shared_window_bytes != 0 ? std::size_t{rank_in_cluster} << kBlockRankShift : 0;
  shared_window = cluster.shared_memory() + window_offset;
  shared_.clear();
  shared_.reserve(owner.shared_layout.size());
  static Object absent;  // a debugger may ask where the variables of other kernels are
  shared_by_index_.resize(shared_index_limit(), &absent);
  shared_objects = shared_by_index_.data();
  for (const SharedSlot& slot : owner.shared_layout) {
    const auto begin = reinterpret_cast<std::uintptr_t>(shared_window + slot.offset);
    if (shared_.empty() || shared_.back().begin != begin) {
      Object& object = shared_.emplace_back();
      object.begin = begin;
      object.size = slot.size;
      object.variable = slot.variable;
      object.space = Space::shared;
      object.family = Family::variable;
    }
    shared_objects[slot.variable->shared_index] = &shared_.back();
  }
  hooks::on_block_prepare(*this);
  if (!runs_warps()) return;
  if (warp_scheduler_ == nullptr) warp_scheduler_ = std::make_unique<WarpScheduler>(*this);
  warp_scheduler_->prepare();
}

void Block::begin(Execution& owner, std::uint64_t block_number) {
  WARPSAN_CHECK(live_ == 0);  // the last block that this object ran has ended
  WARPSAN_DCHECK(block_number < owner.launch.grid.count());
  if (prepared_for_ != owner.serial) prepare(owner);
  number = block_number;
  geometry = geometry_of(owner.launch, number);

  live_ = lanes_.size();
  for (unsigned i = 0; i < warp_count(); ++i) {
    const unsigned missing = kWarpSize - std::min(kWarpSize, live_ - i * kWarpSize);
    warps_[i] = {.live = ~0U >> missing};
  }
  if (runs_warps()) {
    warp_scheduler_->begin();
  } else if (const std::uint64_t seed = settings().seed; seed != 0) {
    order_.clear();
    for (const unsigned warp : seeded_order(warp_count(), seed, salt())) {
      const unsigned first = warp * kWarpSize;
      for (const unsigned lane : seeded_order(std::min(kWarpSize, live_ - first), seed, salt() + 1 + warp)) {
        order_.push_back(&lanes_[first + lane]);
      }
    }
  }

  unstarted_ = runs_warps() ? order_.end() : order_.begin();
  region = {.last = &lanes_.back()};
  ready_begin_ = ready_end_ = at_barrier_count_ = converging_warps_ = 0;
  barrier_diverged_ = at_grid_barrier_ = false;
  barrier_operands_ = {};
  yielded_.clear();
  counted_.clear();
  async_copies_.clear();
  hooks::on_block_begin(*this);
  for (Observer* observer : lane_observers) observer->on_block_begin(*this);
}

Progress Block::run_time_slice(StackPool& stacks) {
  stacks_ = &stacks;
  constexpr unsigned kBarriersPerTimeSlice = 1U << 14;
  barriers_left_ = kBarriersPerTimeSlice;
  progress_ = Progress::stuck;
  if (at_grid_barrier_ && execution->grid_barriers_passed() == grid_barriers_passed_) return progress_;
  hooks::on_block_resume(*this);
  if (at_grid_barrier_) {
    at_grid_barrier_ = false;
    hooks::on_grid_barrier_passed(*this);
    release_barrier();
    note_progress();
  }
  const auto observers_want_more = [&] {
    bool wanted = false;
    for (Observer* observer : lane_observers) wanted |= observer->on_time_slice_end(*this);
    return wanted;
  };
  do {
    for (Observer* observer : lane_observers) observer->on_time_slice_begin(*this);
    for (Lane* lane : yielded_) make_ready(*lane);
    yielded_.clear();

    if (runs_warps()) {
      warp_scheduler_->run_time_slice();
    } else if (scheduling_ == Scheduling::work_item_loop) {
      run_work_item_loop();
    } else if (Lane* first = next_lane()) {
      switch_context(worker_context_, enter(first));
    }
  } while (observers_want_more() && live_ != 0 && !at_grid_barrier_);
  if (live_ != 0) return progress_;
  for (const AsyncCopyQueue& queue : async_copies_)
    std::ranges::for_each(queue.in_flight, hooks::on_async_copy_abandoned);
  if (!async_copies_.empty()) hooks::on_handed_over_copies_abandoned(*this);
  return Progress::finished;
}

Context Block::make_fiber(std::byte* stack, void (*main)(boost::context::detail::transfer_t)) const {
  const std::size_t bytes = execution->fiber_bytes;
#if __has_feature(address_sanitizer)
  ASAN_UNPOISON_MEMORY_REGION(stack + bytes - kStackReserveBytes, kStackReserveBytes);  // abandoned frames
#endif
  return boost::context::detail::make_fcontext(stack + bytes, bytes, main);
}

Lane& Block::start_on(std::byte* stack) {
  WARPSAN_DCHECK(has_unstarted());
  Lane& lane = **unstarted_++;
  lane.stack = stack;
  lane.state = LaneState::running;
  return lane;
}

Lane* Block::start_fiber() {
  Lane& lane = start_on(stacks_->take());
  lane.context = make_fiber(lane.stack, &fiber_main);
  return &lane;
}

Lane* Block::next_lane() {
  if (Lane* lane = region.next) {
    region.next = lane != region.last ? lane + 1 : nullptr;
    lane->resume_point = region.start;
    return lane;
  }
  if (runs_warps()) return nullptr;
  return has_ready() ? take_ready() : next_lane_when_none_is_ready();
}

Lane* Block::next_lane_when_none_is_ready() {
  if (converging_warps_ != 0) release_converged_lanes();
  if (has_ready()) return next_lane();
  if (has_unstarted()) return start_fiber();
  return live_ != 0 && yielded_.empty() && !at_grid_barrier_ && resolve_stall() ? next_lane() : nullptr;
}

// Not inlined, so that it looks up thread-local variables afresh: a suspended block may resume on another worker.
[[gnu::noinline]] Context Block::enter(Lane* next) {
  __warpsan_current_lane = next;
  return next != nullptr ? next->context : worker_context_;
}

// Runs one lane after another for as long as each ends without any other becoming ready.
void Block::fiber_main(boost::context::detail::transfer_t from) {
  *static_cast<Context*>(from.data) = from.fctx;
  Lane* lane = __warpsan_current_lane;
  Block& block = *lane->block;
  std::byte* const stack = lane->stack;
  const auto entry = block.execution->launch.kernel->code.entry;
  const void* const parameters = block.execution->launch.parameters.data();
  while (true) {
    entry(parameters);
    block.retire(*lane);
    if (!block.has_unstarted() || block.has_ready() || block.converging_warps_ != 0) block.leave_fiber(stack);
    lane = &block.start_on(stack);
    block.enter(lane);
  }
}

void Block::retire(Lane& lane) {
  lane.state = LaneState::exited;
  if (scheduling_ == Scheduling::fiber_for_each_lane) lane.stack = nullptr;
  retire_lanes_of_warp(lane.warp(), 1U << lane.lane_id());
}

void Block::retire_lanes_of_warp(unsigned warp_index, std::uint32_t lanes) {
  note_progress();
  Warp& warp = warps_[warp_index];
  WARPSAN_DCHECK((warp.live & lanes) == lanes);
  warp.live &= ~lanes;
  live_ -= std::popcount(lanes);
  if (warp.waiting != 0 || !counted_.empty()) note_exits(warp_index);
  if (at_barrier_count_ == live_ && live_ != 0) complete_barrier();
}

// The lanes that are left in the warp may have been waiting only for those that have exited.
void Block::note_exits(unsigned warp_index) {
  if (warps_[warp_index].waiting != 0) complete_warp_primitives(warp_index);
  for (unsigned id = 0; id < counted_.size(); ++id) admit_gathered_warp(id, warp_index);
}

void Block::leave_for(Lane* next) {
  Context abandoned = nullptr;
  switch_context(abandoned, enter(next));
  __builtin_unreachable();
}

void Block::leave_fiber(std::byte* stack) {
  Lane* next = next_lane();
  stacks_->give_back(stack);
  leave_for(next);
}

void Block::exit_lane(Lane& lane) {
  std::byte* stack = lane.stack;
  lane.locals = nullptr;
  if (runs_warps()) warp_scheduler_->exit_group();
  flush_deferred_lanes(lane);
  retire(lane);
  if (scheduling_ == Scheduling::fiber_for_each_lane) leave_fiber(stack);
  loop_abandoned_ = true;
  leave_for(nullptr);
}

void Block::fail(DeviceFailure failure) {
  execution->fail(failure);
  abandon(*stacks_);
  leave_for(nullptr);
}

void Block::abandon(StackPool& stacks) {
  for (Lane& lane : lanes_) {
    if (lane.stack != nullptr && scheduling_ == Scheduling::fiber_for_each_lane)
      stacks.give_back(std::exchange(lane.stack, nullptr));
  }
  if (runs_warps()) warp_scheduler_->abandon(stacks);
  live_ = 0;
}

void Block::record_pause(Lane& lane, const Site& site, LaneState why) {
  lane.state = why;
  lane.site = &site;
  if (why == LaneState::block_barrier || why == LaneState::grid_barrier) return arrive_at_barrier(lane);
  if (why == LaneState::running) return make_ready(lane);
  if (why != LaneState::stuck)
    progress_ = std::max(progress_, why == LaneState::polling ? Progress::polling : Progress::moved);
  yielded_.push_back(&lane);
}

Lane* Block::pause(Lane& lane, const Site& site, LaneState why) {
  flush_deferred_lanes(lane);
  record_pause(lane, site, why);
  return why == LaneState::running && has_unstarted() ? start_fiber() : next_lane();
}

Object* Block::shared_object_at(std::uintptr_t address) {
  if (address - reinterpret_cast<std::uintptr_t>(shared_window) >= execution->shared_window_bytes) return nullptr;
  // A pointer in the gap between two variables belongs to the nearer.
  const auto next = std::ranges::upper_bound(shared_, address + kSharedGapBytes / 2, {}, &Object::begin);
  return next == shared_.begin() ? &*next : &*std::prev(next);
}

}  // namespace warpsan::emu
