#include "detectors/happens_before/operation_state.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "detectors/happens_before/host_thread.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/nesting_hooks.h"
#include "emu/core/scheduler/execution.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {
namespace {

// The ticks that each block starts with, as a power of two, if its kernel can synchronise at all.
constexpr unsigned kBlockTicksShift = 4;

std::atomic<std::size_t> unended_operations = 0;
// Operations that have an activity and have not ended. Only the thread that has the device changes it.
unsigned unfinished_activities = 0;

unsigned ticks_shift(const emu::Kernel& kernel) { return kernel.code.traits != 0 ? kBlockTicksShift : 0; }

Activity& begin_activity(const emu::Operation& operation, Activity::Kind kind) {
  Activity& activity = new_activity();
  activity.kind = kind;
  activity.timeline = clock_key::stream(operation.stream->id);
  activity.sequence = state_of(operation).sequence;
  activity.host_thread = state_of(operation).host_thread;
  activity.launch_number = operation.launch_number;
  const auto& call = state_of(operation).call;
  activity.api = call != nullptr && !call->internal ? call->contract->algorithm : operation.api;
  activity.site = operation.site;
  activity.stream = operation.stream;
  activity.replay = operation.replay;
  if (const auto* copy = std::get_if<emu::Copy>(&operation.work)) activity.outlasts_its_call = copy->outlasts_its_call;
  activity.allocates = std::holds_alternative<emu::Allocation>(operation.work);
  activity.computes = kind != Activity::Kind::transfer || std::holds_alternative<emu::LibraryCall>(operation.work);
  return activity;
}

// Gives the launch new ticks, later than all that exist.
void reserve_segment(OperationState& state, const emu::Launch& launch, std::uint64_t blocks, unsigned block_shift) {
  Activity& activity = *state.activity;
  state.segment = activity.first_tick == 0 ? &reserve_first_ticks(activity, launch.kernel, blocks, block_shift)
                                           : &reserve_ticks(activity, launch.kernel, 0, blocks, block_shift);
}

void reserve_ticks_for_grid(OperationState& state, const emu::Launch& launch) {
  reserve_segment(state, launch, launch.grid.count(), ticks_shift(*launch.kernel));
}

void begin_ordinary_launch(const emu::Operation& operation, const emu::Launch& launch) {
  OperationState& state = state_of(operation);
  Activity& activity = begin_activity(operation, Activity::Kind::launch);
  activity.kernel = launch.kernel;
  activity.grid = launch.grid;
  activity.block = launch.block;
  activity.signals_early = launch.signals_early;
  activity.releases = (launch.kernel->code.traits & emu::KernelCode::kReleases) != 0;
  state.activity = &activity;
  reserve_ticks_for_grid(state, launch);
}

// All launches of a call are one activity, whose threads are its roles' positions.
void begin_launch_in_call(const emu::Operation& operation, const emu::Launch& launch) {
  OperationState& state = state_of(operation);
  Call& call = *state.call;
  if (call.activity.get() == nullptr) {
    Activity& activity = begin_activity(operation, Activity::Kind::call);
    const Contract& contract = *call.contract;
    activity.site = call.site;
    activity.contract = &contract;
    WARPSAN_CHECK(contract.role_count <= kMaxRoles);
    activity.position_bits = std::max<unsigned>(10, std::bit_width(call.positions));
    activity.has_free_overlap =
        call.internal || std::any_of(contract.rules, contract.rules + contract.role_count * contract.role_count,
                                     [](const ContractRule& rule) { return rule.overlap == Overlap::always; });
    call.activity = ActivityPin(&activity);
  }
  Activity& activity = *call.activity.get();
  state.activity = &activity;
  activity.indirect_roles = call.indirect_roles;
  // Each launch numbers the positions again, in ticks of its own, since its epochs use its own kernel's sites.
  reserve_segment(state, launch, std::uint64_t{kMaxRoles} << (activity.position_bits - 10), 0);
  const Segment& segment = *state.segment;
  if (call.end_time != segment.time || call.first_time < last_renumbering()) call.first_time = segment.time;
  call.end_time = segment.time_of(segment.end);
  if (!state.probing) state.call_tags = CallTags(activity, first_tick_from(call.first_time), segment.end);
  activity.sequence = state.sequence;
  activity.releases |= (launch.kernel->code.traits & emu::KernelCode::kReleases) != 0;
}

// Null unless the operation before this one in its stream is a launch. submit() lists that one last.
const emu::Operation* kernel_before(const emu::Operation& operation) {
  const emu::Operation* last = operation.after.empty() ? nullptr : operation.after.back().get();
  return last != nullptr && last->stream == operation.stream && last->launch_number != 0 ? last : nullptr;
}

// An operation's own entry in a clock is its place in its stream. A clock that has it also has all that the operation
// followed.
bool has_entry_of(const emu::Operation& operation, const WatermarkedClock& clock) {
  return clock.clock.at(clock_key::stream(operation.stream->id)) >= state_of(operation).sequence;
}

void add_entry_of(const emu::Operation& operation, WatermarkedClock& clock) {
  clock.clock.raise(clock_key::stream(operation.stream->id), state_of(operation).sequence);
}

void add_end_of(const emu::Operation& operation, WatermarkedClock& clock) {
  clock.join(state_of(operation).happened_before);
  add_entry_of(operation, clock);
}

// The rest of a kernel that a dependent launch has started behind.
void leave_for_dependency_wait(const emu::Operation& primary, const emu::Launch& dependent, OperationState& state) {
  if (dependent.kernel->code.waits_first) return add_end_of(primary, state.happened_before);
  if (!state.dependency) state.dependency.emplace();
  add_end_of(primary, *state.dependency);
}

// For an operation whose own work has ended.
void follow_nested_ends(const emu::Operation& parent) {
  OperationState& state = state_of(parent);
  state.happened_before.join(std::exchange(state.nested_ends, {}));
  add_entry_of(parent, state.happened_before);
  drop_redundant_entries(state.happened_before.clock);
}

}  // namespace

Call::~Call() {
  for (emu::Object* object : scratch) emu::release(*object, nullptr);
}

void submit_operation(emu::Operation& operation) {
  HostThread& thread = HostThread::current();
  auto state = std::make_shared<OperationState>();
  state->happened_before = thread.release();
  state->host_thread = thread.id();
  state->host_is_waiting = is_alone_with_idle_device();
  ++unended_operations;
  state->call = thread.call;
  state->probing = thread.probing;
  if (thread.call != nullptr) thread.call->stream = operation.stream;
  if (std::holds_alternative<emu::Composite>(operation.work)) state->at_submission = state->happened_before;
  operation.detector_state = std::move(state);
}

void submit_nested_operation(emu::Operation& nested, const std::optional<VectorClock>& thread) {
  const OperationState& parent = state_of(*nested.parent);
  // A Spawner queues its first operations only when all the earlier ones have ended.
  if (!thread && nested.parent->unended_nested == 1) follow_nested_ends(*nested.parent);
  auto state = std::make_shared<OperationState>();
  state->happened_before = parent.happened_before;
  if (thread) state->happened_before.clock.join(*thread);
  state->host_thread = parent.host_thread;
  state->at_submission = parent.at_submission;
  ++unended_operations;
  nested.detector_state = std::move(state);
}

void join_predecessors(const emu::Operation& operation) {
  OperationState& state = state_of(operation);
  const auto* launch = std::get_if<emu::Launch>(&operation.work);
  const emu::Operation* primary = launch != nullptr && launch->programmatic ? kernel_before(operation) : nullptr;
  for (const emu::OperationRef& earlier : operation.after) {
    WARPSAN_CHECK(earlier->ended);
    if (has_entry_of(*earlier, state.happened_before)) continue;
    if (earlier.get() == primary) {
      state.happened_before.join(state_of(*earlier).at_start);
    } else {
      add_end_of(*earlier, state.happened_before);
    }
  }
  for (const emu::EarlyDependency& early : operation.early) {
    // What takes the place of a graph's disabled kernel has no start apart from its end.
    if (early.kernel->launch_number == 0) add_end_of(*early.kernel, state.happened_before);
    state.happened_before.join(state_of(*early.kernel).at_start);
  }
  state.sequence = primary != nullptr ? state_of(*primary).sequence + 1
                                      : state.happened_before.clock.at(clock_key::stream(operation.stream->id)) + 1;
  if (launch == nullptr) return;

  state.at_start = state.happened_before;
  if (primary != nullptr) leave_for_dependency_wait(*primary, *launch, state);
  for (const auto& [kernel, kind] : operation.early) {
    if (kind == emu::EarlyDependency::Kind::programmatic) leave_for_dependency_wait(*kernel, *launch, state);
  }
}

Activity& begin_transfer(const emu::Operation& operation) {
  state_of(operation).happened_before.raise_watermark();
  Activity& activity = begin_activity(operation, Activity::Kind::transfer);
  reserve_first_ticks(activity);
  ++unfinished_activities;
  state_of(operation).activity = &activity;
  return activity;
}

Activity& begin_launch(const emu::Operation& operation, const emu::Launch& launch) {
  OperationState& state = state_of(operation);
  (state.call != nullptr ? begin_launch_in_call : begin_ordinary_launch)(operation, launch);
  ++unfinished_activities;
  state.happened_before.raise_watermark();
  // The accesses of a call's earlier launches are judged by the contract, so they must stay above the watermark.
  state.watermark = std::min(state.happened_before.watermark(), epoch_at(state.activity->first_tick));
  return *state.activity;
}

// Launches run one at a time, but a suspended one resumes after others have run. Its own ticks are then mixed with
// theirs, and only those that it reserves from now on are sure to be above them all.
void resume_launch(const emu::Operation& operation) {
  // Only the thread that has the device uses these.
  static Time last_resumed;  // the first of that activity
  static Time last_switch;

  OperationState& state = state_of(operation);
  if (std::exchange(state.has_run, true)) state.host_is_waiting = false;
  if (std::exchange(last_resumed, state.activity->first_time) != state.activity->first_time) {
    const bool newest = state.segment->end == next_tick();
    last_switch = newest ? state.segment->time : next_time();
  }
  state.exclusive_since =
      epoch_at(first_tick_from(state.call != nullptr ? last_switch : std::max(last_switch, state.segment->time)));
}

void end_operation(const emu::Operation& operation) {
  OperationState& state = state_of(operation);
  if (Activity* activity = std::exchange(state.activity, nullptr)) {
    WARPSAN_CHECK(unfinished_activities != 0);
    --unfinished_activities;
    activity->finished = true;
  }
  state.segment = nullptr;
  if (state.dependency) state.happened_before.join(*state.dependency);
  // The operation's own entry makes those of its threads redundant. And all the streams that follow the legacy one can
  // share its clock only if that has the entry already.
  if (!state.acquired_from_others.empty() || operation.stream->kind == emu::Stream::Kind::legacy)
    add_entry_of(operation, state.happened_before);
  state.happened_before.clock.join(std::exchange(state.acquired_from_others, {}));
  drop_redundant_entries(state.happened_before.clock);
  state.at_grid_barrier = state.past_grid_barrier = {};
  // The watermark must not pass a call's ticks while the call may have more launches to come.
  if (state.call == nullptr) state.happened_before.raise_watermark();
  state.call.reset();
  if (operation.spawner == nullptr) --unended_operations;
}

WatermarkedClock clock_at_end_of(const emu::Operation& operation) {
  WARPSAN_DCHECK(operation.ended);
  WatermarkedClock clock;
  add_end_of(operation, clock);
  return clock;
}

bool is_alone_with_idle_device() { return unended_operations == 0 && !has_second_thread(); }
unsigned unfinished_activity_count() { return unfinished_activities; }
void forget_unfinished_activities() { unended_operations = unfinished_activities = 0; }

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

// Every block moves to new ticks, so that the watermark can pass all the launch's earlier ones.
void on_grid_barrier(Execution& execution) {
  OperationState& state = state_of(execution.operation);
  state.past_grid_barrier = state.at_grid_barrier;
  if (state.grid_barrier_is_split) return;
  reserve_ticks_for_grid(state, execution.launch);
  state.happened_before.raise_watermark(state.activity, state.segment->first);
  state.watermark = state.happened_before.watermark();
  state.exclusive_since = epoch_at(state.segment->first);
}

// A tail launch has the parent's entry, and does not follow all that is nested in the parent. So the end of that gets
// an entry of its own.
void on_nested_work_end(Operation& parent) {
  ++state_of(parent).sequence;
  follow_nested_ends(parent);
  --unended_operations;
}

void on_return_to_parent(Operation& nested) { add_end_of(nested, state_of(*nested.parent).nested_ends); }

void on_callback_begin(Operation& operation) { HostThread::current().acquire(state_of(operation).happened_before); }

void on_callback_end(Operation& operation) {
  state_of(operation).happened_before.join(HostThread::current().release());
}

bool host_follows(const Operation& operation) {
  const WatermarkedClock& clock = HostThread::current().happened_before();
  return operation.ended && has_entry_of(operation, clock);
}

}  // namespace warpsan::emu::hooks
