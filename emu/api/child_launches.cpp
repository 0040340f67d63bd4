#include "emu/api/child_launches.h"

#include <algorithm>
#include <mutex>

#include "emu/core/scheduler/block.h"

namespace warpsan::api {
namespace {

// No two grids get the same one, and the host gets none of them. So one that has strayed is always recognised.
template <class Handle>
Handle new_device_handle() {
  static constinit std::atomic<std::uintptr_t> last = std::uintptr_t{1} << 52;
  return reinterpret_cast<Handle>(last += 16);
}

[[noreturn]] void refuse_handle(const char* noun) {
  fail(cudaErrorInvalidResourceHandle,
       std::string("the ") + noun + " is not one that this grid has created, or it has been destroyed");
}

void require_events_allowed(cudaStream_t stream) {
  require(stream != cudaStreamTailLaunch && stream != cudaStreamFireAndForget, "this stream cannot use events");
}

// Only tail launches are sure to be pending all at once. How many others are depends on the GPU's speed.
std::size_t most_pending_launches(const DeviceCaller& caller) {
  std::size_t limit = 0;
  ask_for_device_code(caller.grid().stream->device,
                      [&] { return cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount); });
  return limit;
}

}  // namespace

emu::Operation& DeviceCaller::grid() const { return lane.block->execution->operation; }

ChildLaunches& ChildLaunches::of(emu::Operation& grid) {
  static constinit SpinLock lock;
  const std::scoped_lock guard(lock);
  if (grid.spawner == nullptr) grid.spawner = std::make_shared<ChildLaunches>();
  return static_cast<ChildLaunches&>(*grid.spawner);
}

ChildLaunches::ThreadId ChildLaunches::id_of(const DeviceCaller& caller) {
  return {caller.lane.block->number, caller.lane.rank};
}

void ChildLaunches::push_configuration(const DeviceCaller& caller, const device_runtime::Configuration& configuration) {
  const std::scoped_lock guard(lock_);
  configurations_[id_of(caller)].push_back(configuration);
}

device_runtime::Configuration ChildLaunches::pop_configuration(const DeviceCaller& caller) {
  const std::scoped_lock guard(lock_);
  const auto pushed = configurations_.find(id_of(caller));
  require(pushed != configurations_.end(), "a kernel was called without <<<...>>>", cudaErrorMissingConfiguration);
  const device_runtime::Configuration top = pushed->second.back();
  pushed->second.pop_back();
  if (pushed->second.empty()) configurations_.erase(pushed);
  return top;
}

emu::Stream& ChildLaunches::branch_for(const DeviceCaller& caller, cudaStream_t stream) {
  using Kind = emu::Stream::Kind;
  emu::Stream& trunk = *caller.grid().stream;
  const auto on_first_use = [&](emu::Stream*& branch, Kind kind) -> emu::Stream& {
    if (branch == nullptr) branch = &trunk.take_branch(kind);
    return *branch;
  };
  if (stream == nullptr || stream == cudaStreamLegacy)
    return on_first_use(block_streams_[caller.lane.block->number], Kind::block_default);
  if (stream == cudaStreamPerThread) return on_first_use(thread_streams_[id_of(caller)], Kind::thread_default);
  if (stream == cudaStreamFireAndForget) return trunk.take_branch(Kind::fire_and_forget);
  const auto found = created_streams_.find(stream);
  if (found == created_streams_.end()) refuse_handle("stream");
  return *found->second;
}

void ChildLaunches::queue(const DeviceCaller& caller, cudaStream_t stream, emu::Work work, const char* api) {
  const std::scoped_lock guard(lock_);
  if (stream == cudaStreamTailLaunch) {
    require(tail_.size() < most_pending_launches(caller),
            "the grid has more tail launches than cudaLimitDevRuntimePendingLaunchCount allows",
            cudaErrorLaunchPendingCountExceeded);
    tail_.push_back({std::move(work), api, &caller.site});
  } else {
    emu::submit_nested({caller.grid(), &caller.lane}, branch_for(caller, stream), std::move(work), api, {},
                       &caller.site);
  }
}

cudaStream_t ChildLaunches::create_stream(const DeviceCaller& caller) {
  auto* const handle = new_device_handle<cudaStream_t>();
  const std::scoped_lock guard(lock_);
  created_streams_[handle] = &caller.grid().stream->take_branch(emu::Stream::Kind::device_created, &caller.site);
  return handle;
}

void ChildLaunches::destroy_stream(cudaStream_t stream) {
  const std::scoped_lock guard(lock_);
  if (created_streams_.erase(stream) == 0) refuse_handle("stream");
}

cudaEvent_t ChildLaunches::create_event() {
  auto* const handle = new_device_handle<cudaEvent_t>();
  const std::scoped_lock guard(lock_);
  events_[handle] = nullptr;
  return handle;
}

void ChildLaunches::destroy_event(cudaEvent_t event) {
  const std::scoped_lock guard(lock_);
  if (events_.erase(event) == 0) refuse_handle("event");
}

emu::OperationRef& ChildLaunches::recorded_point(cudaEvent_t event) {
  const auto found = events_.find(event);
  if (found == events_.end()) refuse_handle("event");
  return found->second;
}

void ChildLaunches::record_event(const DeviceCaller& caller, cudaEvent_t event, cudaStream_t stream) {
  require_events_allowed(stream);
  const std::scoped_lock guard(lock_);
  emu::OperationRef& point = recorded_point(event);
  point = emu::submit_nested({caller.grid(), &caller.lane}, branch_for(caller, stream), emu::Marker{},
                             "cudaEventRecord", {}, &caller.site);
}

void ChildLaunches::wait_for_event(const DeviceCaller& caller, cudaEvent_t event, cudaStream_t stream) {
  require_events_allowed(stream);
  const std::scoped_lock guard(lock_);
  emu::submit_nested({caller.grid(), &caller.lane}, branch_for(caller, stream), emu::Marker{}, "cudaStreamWaitEvent",
                     {.after = {recorded_point(event)}}, &caller.site);
}

void ChildLaunches::set_last_error(const DeviceCaller& caller, cudaError_t error) {
  const std::scoped_lock guard(lock_);
  last_errors_[id_of(caller)].error = error;
}

void ChildLaunches::note_refused_launch(const DeviceCaller& caller, Failure failure, emu::hooks::Loss loss) {
  const std::scoped_lock guard(lock_);
  std::vector<RefusedLaunch>& unread = last_errors_[id_of(caller)].unread;
  const auto is_alike = [&](const RefusedLaunch& each) { return each.site == &caller.site && each.loss == loss; };
  if (std::ranges::none_of(unread, is_alike)) unread.push_back({&caller.site, std::move(failure), loss});
}

cudaError_t ChildLaunches::read_last_error(const DeviceCaller& caller, Afterwards afterwards) {
  const std::scoped_lock guard(lock_);
  const auto found = last_errors_.find(id_of(caller));
  if (found == last_errors_.end()) return cudaSuccess;
  const cudaError_t error = found->second.error;
  found->second.unread.clear();
  if (afterwards == Afterwards::clear) last_errors_.erase(found);
  return error;
}

// No thread of the grid is left, so this needs no lock.
void ChildLaunches::queue_more(emu::Operation& grid) {
  for (const auto& [thread, last] : std::exchange(last_errors_, {})) {
    for (const auto& [site, failure, loss] : last.unread)
      emu::hooks::on_unread_error("kernel launch", cudaGetErrorName(failure.error), failure.explanation, loss, site);
  }
  if (tail_.empty()) return;
  emu::Stream& branch = grid.stream->take_branch(emu::Stream::Kind::tail_launch);
  for (auto& [work, api, site] : std::exchange(tail_, {}))
    emu::submit_nested({grid}, branch, std::move(work), api, {}, site);
}

}  // namespace warpsan::api
