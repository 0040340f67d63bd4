// The event calls.
#include "emu/api/events.h"

#include "emu/api/capture.h"
#include "emu/api/contexts.h"
#include "emu/api/graph.h"
#include "emu/api/ordering.h"
#include "emu/core/events/hooks.h"

namespace warpsan::api {
namespace {

// A program may call cudaEventElapsedTime until it succeeds, so after this many tries it does.
constexpr unsigned kMostEarlyTimings = 16;

// Whether the flags of a record or a wait ask for a node of its own in the captured graph.
bool is_external(unsigned flags, const Stream& stream) {
  static_assert(cudaEventRecordExternal == cudaEventWaitExternal);
  require(flags <= cudaEventRecordExternal, "the flags are not this call's");
  require(flags == 0 || stream.capture != nullptr, "the flag is only for a capturing stream", cudaErrorIllegalState);
  return flags != 0;
}

cudaError_t create(const char* api, cudaEvent_t* handle, unsigned flags) {
  return call(api, [&] {
    cudaEvent_t& result = required(handle);
    require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess),
            "the flags are not event flags");
    require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0,
            "cudaEventInterprocess needs cudaEventDisableTiming");
    const auto event = std::make_shared<Event>();
    event->flags = flags;
    event->context = &current_context();
    result = global<Events>().add(event);
  });
}

cudaError_t record(const char* api, cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
  return call(api, [&] {
    const std::shared_ptr<Event> event = global<Events>().at(handle);
    Stream& stream = stream_of(stream_handle);
    require(event->context->device == stream.queue->device, "the event and the stream belong to different devices",
            cudaErrorInvalidResourceHandle);
    if (is_external(flags, stream)) {
      capture_action(stream, event_action(cudaGraphNodeTypeEventRecord, handle));
      return;
    }
    event->record(enqueue(stream, emu::Marker{}));
    event->capture = stream.capture;
    event->capture_frontier = stream.capture_frontier;
  });
}

emu::OperationRef point_to_await(cudaEvent_t handle) {
  const std::shared_ptr<Event> event = global<Events>().at(handle);
  forbid_captured_event(*event);
  forbid_unsafe_call_in_capture();
  return event->recorded;
}

Event& timed_event(cudaEvent_t handle) {
  Event& event = *global<Events>().at(handle);
  require((event.flags & cudaEventDisableTiming) == 0, "an event was created with cudaEventDisableTiming",
          cudaErrorInvalidResourceHandle);
  forbid_captured_event(event);
  require(event.recorded != nullptr, "an event has not been recorded", cudaErrorInvalidResourceHandle);
  return event;
}

// Work ends at once here, and on a GPU only some time later. So an event is ready only if the host has waited for it.
bool is_ready_to_time(Event& event) {
  if (emu::hooks::host_follows(*event.recorded)) return true;
  return event.recorded->ended && ++event.early_timings > kMostEarlyTimings;
}

EarlyEvent checked_early_event(cudaEvent_t handle, int flags, cudaGraphEdgeData edge) {
  const std::shared_ptr<Event> event = global<Events>().at(handle);
  require(flags != cudaEventRecordExternal, "a launch cannot record an external event", cudaErrorIllegalState);
  require(flags == 0, "the flags are not those of an event's record");
  require((event->flags & (cudaEventDisableTiming | cudaEventInterprocess)) == cudaEventDisableTiming,
          "a launch's event must have cudaEventDisableTiming, and not cudaEventInterprocess", cudaErrorNotSupported);
  return {event, edge};
}

}  // namespace

void Event::record(emu::OperationRef point) {
  recorded = std::move(point);
  primary = nullptr;
  early_timings = 0;
  capture = nullptr;
}

std::optional<EarlyEvent> early_event_of(const cudaLaunchAttribute& attribute) {
  if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent) {
    const auto& [event, flags] = attribute.val.launchCompletionEvent;
    return checked_early_event(event, flags, kLaunchCompletionEdge);
  }
  if (attribute.id != cudaLaunchAttributeProgrammaticEvent) return std::nullopt;
  const auto& [event, flags, at_block_start] = attribute.val.programmaticEvent;
  cudaGraphEdgeData edge = kProgrammaticEdge;
  if (at_block_start != 0) edge.from_port = cudaGraphKernelNodePortLaunchCompletion;
  return checked_early_event(event, flags, edge);
}

// A trigger orders nothing, so either kind of event stands for no more than the kernel's start.
void record_early(const EarlyEvent& early, Stream& stream, const emu::OperationRef& kernel) {
  Event& event = *early.event;
  if (stream.capture != nullptr) {
    event.record(nullptr);
    event.capture = stream.capture;
    event.capture_frontier = {stream.capture_frontier.nodes, {early.edge}};
    return;
  }
  if (stream.early_events == nullptr)
    stream.early_events = &emu::Stream::create(emu::Stream::Kind::early_events, stream.queue->device, nullptr);
  event.record(emu::submit(*stream.early_events, emu::Marker{}, host_thread().api,
                           {.early = {{kernel, emu::EarlyDependency::Kind::launch_completion}}}, host_thread().site));
  if (early.edge.type == cudaGraphDependencyTypeProgrammatic) event.primary = kernel;
}

extern "C" {

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(__func__, event, cudaEventDefault); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) { return create(__func__, event, flags); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(__func__, [&] { global<Events>().take(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) { return record(__func__, event, stream, 0); }

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return record(__func__, event, stream, flags);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call(__func__, [&] { wait_for(point_to_await(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, [&] { require_ended(point_to_await(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call(__func__, [&] {
    float& result = required(milliseconds);
    Event& first = timed_event(start);
    Event& second = timed_event(end);
    require(first.context->device == second.context->device, "the events belong to different devices",
            cudaErrorInvalidResourceHandle);
    require(is_ready_to_time(first) && is_ready_to_time(second),
            "the host has not waited for both events, and this call does not wait", cudaErrorNotReady);
    result = std::chrono::duration<float, std::milli>(second.recorded->ended_at - first.recorded->ended_at).count();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call(__func__, [&] {
    const std::shared_ptr<Event> awaited = global<Events>().at(event);
    Stream& waiter = stream_of(stream);
    if (is_external(flags, waiter)) {
      capture_action(waiter, event_action(cudaGraphNodeTypeWaitEvent, event));
    } else if (waiter.capture != nullptr || awaited->capture != nullptr) {
      capture_wait(waiter, *awaited);
    } else {
      enqueue(waiter, emu::Marker{}, {awaited->recorded});
      if (awaited->primary != nullptr) waiter.primaries.push_back({awaited->primary});
    }
  });
}
}

}  // namespace warpsan::api
