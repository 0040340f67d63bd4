// The event calls.
#include "emu/api/events.h"

#include "emu/api/capture.h"
#include "emu/api/contexts.h"
#include "emu/api/graph.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

cudaError_t create(const char* api, cudaEvent_t* handle, unsigned flags) {
  return call(api, [&] {
    cudaEvent_t& result = required(handle);
    require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess),
            "the flags are not event flags");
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
    if (stream.capture != nullptr && flags == cudaEventRecordExternal) {
      capture_action(stream, event_action(cudaGraphNodeTypeEventRecord, handle));
      return;
    }
    event->recorded = enqueue(stream, emu::Marker{});
    event->capture = stream.capture;
    event->capture_frontier = stream.capture_frontier;
  });
}

emu::OperationRef recorded_point(cudaEvent_t handle) {
  const std::shared_ptr<Event> event = global<Events>().at(handle);
  require(event->capture == nullptr, "the event was last recorded in a capturing stream", cudaErrorCapturedEvent);
  return event->recorded;
}

emu::OperationRef timed_point(cudaEvent_t handle) {
  require((global<Events>().at(handle)->flags & cudaEventDisableTiming) == 0,
          "an event was created with cudaEventDisableTiming", cudaErrorInvalidResourceHandle);
  emu::OperationRef point = recorded_point(handle);
  require(point != nullptr, "an event has not been recorded", cudaErrorInvalidResourceHandle);
  if (!point->ended) fail_as_reported(cudaErrorNotReady);
  return point;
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
  return call(__func__, [&] { wait_for(recorded_point(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call(__func__, [&] { require_ended(recorded_point(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call(__func__, [&] {
    float& result = required(milliseconds);
    const emu::OperationRef first = timed_point(start);
    const emu::OperationRef second = timed_point(end);
    require_ended(first);
    require_ended(second);
    result = std::chrono::duration<float, std::milli>(second->ended_at - first->ended_at).count();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call(__func__, [&] {
    const std::shared_ptr<Event> awaited = global<Events>().at(event);
    Stream& waiter = stream_of(stream);
    if (waiter.capture != nullptr && flags == cudaEventWaitExternal) {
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
