// The hooks that concern several detectors, or the session itself. Each of the others is defined by the one detector
// that it concerns.
#include <unistd.h>

#include <array>

#include "detectors/access/transfers.h"
#include "detectors/access/writable_objects.h"
#include "detectors/findings/words.h"
#include "detectors/happens_before/block_state.h"
#include "detectors/happens_before/host_pause.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/pageable_sources.h"
#include "detectors/memory/poison.h"
#include "detectors/memory/restrictions.h"
#include "detectors/session/load_order.h"
#include "detectors/session/long_runs.h"
#include "detectors/session/progress.h"
#include "detectors/session/run.h"
#include "detectors/shadow/deferred_reads.h"
#include "detectors/shadow/lifetime.h"
#include "detectors/shadow/retirement.h"
#include "detectors/sync/report.h"
#include "detectors/uninitialized/origins.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/nesting_hooks.h"
#include "emu/support/files.h"
#include "emu/support/log.h"

namespace warpsan::emu::hooks {

using namespace detect;

namespace {

void begin_checked_launch(const Operation& operation, const Launch& launch) {
  Activity& activity = begin_launch(operation, launch);
  state_of(operation).writable = writable_objects_of(launch);
  if (activity.kind == Activity::Kind::call) {
    activity.muted = !session::kernel_is_selected(activity.contract->algorithm);
    return;
  }
  activity.muted = !session::kernel_is_selected(launch.kernel->name);
  log::debug("kernel '{}' begins with {} blocks of {} threads", launch.kernel->name, launch.grid.count(),
             launch.block.count());
  ++(activity.muted ? counters().skipped_launches : counters().launches);
  if (!activity.muted) counters().threads += launch.grid.count() * launch.block.count();
}

bool accesses_nothing(const Work& work) {
  return std::holds_alternative<Marker>(work) || std::holds_alternative<Callback>(work) ||
         std::holds_alternative<Composite>(work);
}

[[noreturn]] void end_at_standstill(Kind kind, std::span<const Execution* const> launches) {
  report_standstill(kind, launches);
  flush_device_output();
  session::end_run(session::ExitReason::findings);
}

[[noreturn]] void end_as_unsupported(std::string_view feature, const Place& place) {
  session::end_run(session::ExitReason::unsupported, feature, locate(place, Role::call));
}

}  // namespace

void on_allocate(Object& object) {
  if (object.variable == nullptr) log::debug("{} gives {} bytes at {:#x}", object.allocator, object.size, object.begin);
  create_shadow(object);
  watch_object(object);
}

void on_release(Object& object) {
  log::debug("the memory at {:#x} is freed", object.begin);
  const UsingTicks using_ticks;
  unwatch_object(object);
  forget_poison(object);
  destroy_shadow(object);
}

void on_submit(Operation& operation) {
  submit_operation(operation);
  session::require_wrappers_if_threaded();
}

void on_nested_submit(Operation& nested, Lane* lane) {
  submit_nested_operation(nested, lane != nullptr ? std::optional(state_of(*lane).snapshot(*lane)) : std::nullopt);
}

bool on_begin(Operation& operation) {
  session::collect_ticks_if_due();
  join_predecessors(operation);
  session::note_operation_begun(operation);
  if (accesses_nothing(operation.work)) return true;
  if (const auto* launch = std::get_if<Launch>(&operation.work)) {
    if (device_failure() != DeviceFailure::none) return false;
    begin_checked_launch(operation, *launch);
    return true;
  }
  begin_transfer(operation);
  restrict_objects_for(operation);
  return check_transfer(operation);
}

void on_resume(Operation& operation) {
  resume_launch(operation);
  prepare_logs_for(state_of(operation));
  restrict_objects_for(operation);
}

void on_end(Operation& operation) {
  session::note_operation_ended(operation);
  end_operation(operation);
  destroy_retired_shadows();
}

void on_wait(Operation& operation) {
  WARPSAN_CHECK(operation.ended);
  HostThread& thread = HostThread::current();
  check_frames_of_pageable_sources();
  thread.acquire(clock_at_end_of(operation));
  forget_awaited_pageable_sources();
  if (is_alone_with_idle_device()) drop_logs_before(thread.happened_before().clock);
}

void on_block_prepare(Block& block) {
  if (block.detector_state == nullptr) block.detector_state = std::make_shared<BlockState>();
  state_of(block).prepare(block);
  attach_shared_shadow(block);
}

void on_block_begin(Block& block) {
  state_of(block).begin();
  clear_shared_shadow(block);
  reset_origins(block);
}

void on_block_resume(Block& block) {
  note_worker_quiescent();
  BlockState& state = state_of(block);
  state.resume();
  if (state.read_logs != nullptr) state.read_logs->refresh();
}

void on_block_end(Block& block) {
  state_of(block).end();
  note_worker_idle();
}

void on_long_wait(const Execution& execution) {
  write_all(STDERR_FILENO, fmt::format("warpsan: note: kernel '{}' has long been waiting, but a host thread may still "
                                       "release it; --timeout ends such a wait\n",
                                       execution.launch.kernel->name));
}

void on_deadlock(std::span<const Execution* const> launches) { end_at_standstill(Kind::deadlock, launches); }

void on_timeout(const Execution& execution) { end_at_standstill(Kind::timeout, std::array{&execution}); }

void on_unsupported(std::string_view feature, const Site* site) { end_as_unsupported(feature, {site}); }

void on_unsupported_in_kernel(const Lane& lane, const Site& site, std::string_view feature) {
  end_as_unsupported(feature, place_of(lane, site));
}

void on_compile_failure(std::string_view what, bool is_own_fault) {
  session::end_run(is_own_fault ? session::ExitReason::internal : session::ExitReason::unsupported, what,
                   locate({current_call_site()}, Role::call));
}

void on_limit(std::string_view what) { end_as_unsupported(what, {current_call_site()}); }

}  // namespace warpsan::emu::hooks
