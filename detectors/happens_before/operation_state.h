// Happens-before between operations: the launches, copies and markers that host threads queue in streams.
//
// Each operation has a vector clock. It starts as the clock of the host thread that queues it, joins those of the
// operations that it follows, and gains the operation itself at its end. A host thread that waits for it acquires that.
//
// A programmatic dependent launch starts with less: not the kernel before it, but what that kernel started with. Each
// of its threads acquires the rest in cudaGridDependencySynchronize(), and the launch does at its end.
//
// A nested operation starts with a snapshot of the thread that queues it, as if that thread had released it. Its parent
// gains its clock only after its own work has ended, so no thread of the parent ever follows it.
#pragma once

#include <algorithm>
#include <atomic>
#include <boost/container/small_vector.hpp>
#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "detectors/happens_before/call_tags.h"
#include "detectors/happens_before/release_acquire.h"
#include "detectors/happens_before/timeline.h"
#include "emu/core/device/operation.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {

// One outermost Thrust call. Its operations share it.
struct Call {
  ~Call();

  const Contract* contract = nullptr;
  const emu::Site* site = nullptr;
  std::uint64_t positions = 0;
  std::uint16_t indirect_roles = 0;  // as in Activity
  bool internal = false;             // made by a container's own constructor or member
  ActivityPin<Activity> activity;
  Time first_time, end_time;  // of its latest launches, as far back as their ticks are consecutive
  std::vector<emu::Object*> scratch;
  const emu::Stream* stream = nullptr;
};

// The objects that a launch may write.
struct WritableObjects {
  boost::container::small_vector<const emu::Object*, 4> objects;
  bool has_variables = false, has_everything = false;

  [[nodiscard]] bool contains(const emu::Object& object) const {
    return has_everything || (has_variables && object.family == emu::Family::variable) ||
           std::ranges::find(objects, &object) != objects.end();
  }
};

struct OperationState {
  // It need not include the operation itself, even at its end, so that the last operations of many streams can share
  // one clock. See clock_at_end_of().
  WatermarkedClock happened_before;
  Activity* activity = nullptr;  // null for an operation that accesses nothing, or has ended
  std::shared_ptr<Call> call;
  std::uint32_t host_thread = 0;
  std::uint64_t sequence = 0;  // in its stream
  bool probing = false;        // see __warpsan_call_probing()
  std::chrono::steady_clock::time_point began;

  // For a batch and its copies, what happened before the host queued it.
  std::optional<WatermarkedClock> at_submission;
  WatermarkedClock nested_ends;  // of the nested operations that have ended, until `happened_before` may have them

  // The rest is for launches.
  WatermarkedClock at_start;                   // what happens before any of its threads begins
  std::optional<WatermarkedClock> dependency;  // what a thread of a dependent launch has yet to wait for
  const Segment* segment = nullptr;            // the blocks' first ticks since the last grid barrier
  Epoch watermark;
  Epoch exclusive_since;  // every access from this epoch on is the launch's own
  WritableObjects writable;
  // The program has one host thread, which is still in the call that queued the launch. So no host code runs beside it.
  bool host_is_waiting = false;
  bool has_run = false;
  CallTags call_tags;
  std::atomic<bool> met_others = false;  // it has read a release sequence of another activity
  SpinLock lock;                         // guards the rest
  ThreadSync at_grid_barrier, past_grid_barrier;
  bool grid_barrier_is_split = false;  // so only `at_grid_barrier` says what it orders
  VectorClock acquired_from_others;
};

inline OperationState& state_of(const emu::Operation& operation) {
  return *static_cast<OperationState*>(operation.detector_state.get());
}

// The steps of an operation's life, in order. The first is on the host thread that queues it.
void submit_operation(emu::Operation& operation);
void join_predecessors(const emu::Operation& operation);
// An operation that accesses memory then gets its activity and its ticks from one of these two.
Activity& begin_transfer(const emu::Operation& operation);
Activity& begin_launch(const emu::Operation& operation, const emu::Launch& launch);
void resume_launch(const emu::Operation& operation);  // also for its first run
void end_operation(const emu::Operation& operation);  // of its own work
// A nested operation starts here instead. `thread` is what happens before the parent's thread that queues it, if one
// does.
void submit_nested_operation(emu::Operation& nested, const std::optional<VectorClock>& thread);
// What happens before a wait for the operation returns.
WatermarkedClock clock_at_end_of(const emu::Operation& operation);

// Whether every operation that has been queued has ended, and only the calling thread can queue more.
bool is_alone_with_idle_device();
// How many operations have got their activities and have not ended. For the thread that has the device, and its
// workers.
unsigned unfinished_activity_count();
// In the child of a fork(), which drops its parent's work.
void forget_unfinished_activities();

}  // namespace warpsan::detect
