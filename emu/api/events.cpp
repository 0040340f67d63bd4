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
    event->recorded = enqueue(stream, emu::Marker{});
    event->early_timings = 0;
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

}  // namespace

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
    }
  });
}
}

}  // namespace warpsan::api
